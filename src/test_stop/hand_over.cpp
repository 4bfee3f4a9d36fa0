#include "test_stop/hand_over.h"

#include "config/command_line.h"
#include "config/other_inits.h"
#include "launch/exit_reporter.h"
#include "os/pages.h"

namespace podinit {

// Not for `podinit --exec`, which is no init and would run no test.
bool is_for_podinit_in_image(const Config& config, const char* invoked_as, char** environment) {
  if (!config.tests_stop || config.job != Job::run || !is_engines_init(invoked_as)) return false;
  if (!is_one_of("podinit podinit-tls", base_name(config.command[0]))) return false;
  const Pages room(Config::list_room * sizeof(Str));
  Config theirs;
  if (!room.empty()) theirs.use_storage(room.as<Str>().first(Config::list_room));
  FixedText<512> error;  // which that podinit is to report
  read_config(config.command, environment, theirs, error);
  return theirs.tests_stop;
}

int hand_over(const Config& config, char** environment, Log& log) {
  const Launch launch{.arguments = config.command, .environment = environment, .own_group = false};
  const Error error = become(launch);
  report_failed_launch(launch, error, log);
  return status_of_failure(error);
}

}  // namespace podinit
