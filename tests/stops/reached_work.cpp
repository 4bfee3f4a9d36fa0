// Apps that never hear of a stop under tini, or are killed in mid-save: podinit reaches them, in the right order.
#include "stops/trial.h"

using namespace support;
using namespace stops;

TEST_SUITE_BEGIN("reached work");

TEST_CASE("an app saves on one SIGTERM when its script's trap exits, whether or not that passed it on") {
  for (Trial& trial : stop_all(in_each_shell("trap 'kill $!; exit' TERM; mimic app app 1000 & wait") +
                               in_each_shell("trap exit TERM; mimic app app 1000 & wait"))) {
    INFO(trial.story());
    check_saved_once(trial, "app");
  }
}

TEST_CASE("a dead script's background store serves the foreground app's save") {
  for (Trial& trial : stop_all(in_each_shell("mimic store store 6379 & mimic app app 1000 6379; :", 2))) {
    INFO(trial.story());
    check_saved_once(trial, "app");
    CHECK_ORDER(trial.container().output(), "app finished", got("store", SIGTERM));
  }
}

TEST_CASE("a daemon has all the time that its save takes") {
  for (Trial& trial : stop_all(in_each_shell(daemonize + std::string("mimic app app 7000; tail -f /dev/null; :")))) {
    INFO(trial.story());
    check_saved_once(trial, "app");
  }
}

TEST_CASE("another user's app saves, and its last line gets through tee") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Plans plans = in_each_shell("mimic app app 1000 | tee log");
  for (Plan& plan : plans) plan.command = as_other_user + plan.command;
  for (Trial& trial : stop_all(plans)) {
    INFO(trial.story());
    CHECK(trial.file("log") == "app ready\n" + got("app", SIGTERM) + "\napp finished\n");
  }
}

TEST_CASE("the last call of --grace reaches an app whose parent never passes SIGTERM on") {
  const std::string command = "mimic patient parent mimic app app 500";
  const std::string init = "podinit --grace 6";
  for (Trial& trial : stop_all(Plans{{command, 2, init}} + in_each_shell(command + "; :", 2, init))) {
    INFO(trial.story());
    check_saved_once(trial, "app");
    CHECK(trial.seconds() >= 4);
  }
}
