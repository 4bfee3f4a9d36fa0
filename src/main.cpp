// Reads the configuration, picks the job, and returns its status.
#include "base/status.h"
#include "config/command_line.h"
#include "config/options.h"
#include "config/secrets.h"
#include "control/ctl.h"
#include "launch/install.h"
#include "licences.h"
#include "os/relro.h"
#include "os/sys.h"
#include "proc/container.h"
#include "run/loop.h"
#include "test_stop/hand_over.h"
#include "test_stop/rehearsal.h"
#include "version.h"
#include "wait/health_check.h"
#include "wait/tls/tls.h"

namespace podinit {
namespace {

int print(Str text) { return write_all(STDOUT_FILENO, text) ? 0 : status::refused; }

[[gnu::noinline]] int print_help() {
  FixedText<8192> help;
  write_help(help);
  return print(help.view());
}

// dockerd shows an init's version only if the line begins as tini's does.
[[gnu::noinline]] int print_version() {
  std::array<char, 16> parent;
  Str version = PODINIT_VERSION;
  if (read_file(FixedText<32>("/proc/{}/comm", {::getppid()}).c_str(), parent).value_or("") != "dockerd\n") {
    return print("podinit " PODINIT_VERSION "\n");
  }
  const Str number = take_word(version);
  return print(FixedText<128>("tini version {} (podinit) {}\n", {number, version}).view());
}

[[gnu::noinline]] bool configure(char** arguments, char** environment, Config& config, Log& log) {
  FixedText<512> error;
  config.has_tls = !tls_notice().empty();
  read_config(arguments, environment, config, error, came_by_exec);
  if (!error.empty()) log.failure(Log::Level::error, "{}", {error.view()});
  return error.empty();
}

[[gnu::noinline]] int test_stop(const Config& config, char** environment, Log& log) {
  return Rehearsal(config, environment, log).test();
}

int run(const Config& config, char** environment, Log& log) {
  for (char* const* entry = environment; *entry != nullptr; ++entry) {
    Str text = *entry;
    if (classify_variable(text, config.alias) == Variable::unknown) {
      log.warning("ignoring {}: no such option", {take_until(text, '=')});
    }
  }
  if (config.pause_replaces_command) log.warning("PODINIT_PAUSE is set: the command is not run");
  if (config.grace_ends_within_delay()) {
    log.warning("--grace ends within --stop-delay: a stop will kill with no SIGTERM first");
  }
  remove_own_variables(environment, config.alias, config.as_no_init ? "PODINIT_TEST_" : "");
  return config.tests_stop ? test_stop(config, environment, log) : Init(config, environment, log).run();
}

int do_job(const Config& config, const char* invoked_as, char** environment, Log& log) {
  switch (config.job) {
    case Job::help: return print_help();
    case Job::version: return print_version();
    case Job::licence: return print(licences) == 0 ? print(tls_notice()) : status::refused;
    case Job::install: return install(config.install_to, invoked_as, log);
    case Job::probe: return check_health(config, environment, log);
    case Job::run: break;
  }
  return run(config, environment, log);
}

}  // namespace
}  // namespace podinit

int main(int count, char** arguments, char** environment) {
  using namespace podinit;
  // First of all: the kernel discards a signal that PID 1 neither handles nor blocks.
  const Result<> blocked = set_blocked_signals(all_signals);
  protect_relocated_data();
  Config config;
  Log log(config);
  if (count > 1 && Str(arguments[1]) == "ctl") return run_ctl(arguments + 2, environment, log);
  const Pages room(Config::list_room * sizeof(Str) + secrets_room);
  if (!room.empty()) config.use_storage(room.as<Str>().first(Config::list_room));
  const bool configured = configure(arguments, environment, config, log);
  if (configured && is_for_podinit_in_image(config, arguments[0], environment)) {
    return hand_over(config, environment, log);
  }
  if (configured && !room.empty()) hide_secrets(config, room.as().last(secrets_room));
  if (!blocked) log.failure(Log::Level::error, "cannot block signals: {e}", {blocked.code()});
  const int status = configured && blocked ? do_job(config, arguments[0], environment, log) : status::refused;
  if (config.job == Job::run) log.write_termination_message();
  ::_exit(status);  // nothing is buffered, and the libraries' clean-up would be faulted in only to run once
}
