// The clocks of the state machine, to the microsecond. The simulation covers random trees; the process tests cover the
// kernel.
#include "unit/stage.h"

TEST_CASE_FIXTURE(Stage, "after a request the group has no limit, and a slow stop is reported once") {
  add(3, 2);
  start();
  send({Kind::signal, SIGTERM});
  end(2, 143);
  run_until(45 * second);
  CHECK(story == "0:SIGTERM>2 0:SIGTERM>3 5000:slow ");
  end(3);
  run_until(now);
  CHECK(core.phase() == Phase::done);
  CHECK(core.exit_status() == 143);
}

TEST_CASE_FIXTURE(Stage,
                  "leftovers get 100 ms, bystanders follow the group by --drain at most, and each gets --drain") {
  config.drain = second;
  add(3, 2);
  add(4, 0).group = 4;
  start();
  end(2, 3);
  run_until(minute);
  CHECK(story == "100:SIGTERM>3 1000:SIGTERM>4 2000:SIGKILL>-1 ");
  CHECK(core.exit_status() == 3);
}

TEST_CASE_FIXTURE(Stage, "an orphan born after the request is signalled --drain after its start") {
  config.drain = second;
  command().caught = term;
  start();
  send({Kind::signal, SIGTERM});
  now = 100 * millisecond;
  add(3, 2);
  end(2);
  run_until(2 * second);
  CHECK(story == "0:SIGTERM>2 1110:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Stage, "the head start is 5 s, or half of --grace, and counts from the forwarded request") {
  std::string expected = "0:SIGTERM>2 5000:SIGTERM>3 5000:slow ";
  SUBCASE("by default") {}
  SUBCASE("with --grace") {
    config.grace = 8 * second;
    config.stop_delay = second;
    expected = "1000:SIGTERM>2 5000:SIGTERM>3 ";
  }
  SUBCASE("with little left of --grace") {
    config.grace = 6 * second;
    config.stop_delay = 4 * second;
    expected = "4000:SIGTERM>2 5000:SIGTERM>3 ";
  }
  SUBCASE("0") {
    config.head_start = 0;
    expected = "0:SIGTERM>-2 5000:slow ";
  }
  SUBCASE("never") {
    config.head_start = never;
    expected = "0:SIGTERM>2 5000:slow ";
  }
  make_trap(command()).waits_for_jobs = true;
  add(3, 2, Program::idler);
  request();
  run_until(5 * second);
  CHECK(story == expected);
}

TEST_CASE_FIXTURE(Stage, "while nothing happens, a stop sleeps 300 times as long as its scans take") {
  command().caught = term;
  scan_takes = 10 * millisecond;
  request();
  run_until(minute);
  CHECK(scans * scan_takes < minute / 100);
}

TEST_CASE_FIXTURE(Stage, "--grace counts from the request, through --stop-delay") {
  config.stop_delay = second;
  config.grace = 3 * second;
  start();
  send({Kind::signal, SIGTERM});
  run_until(3 * second);
  CHECK(story == "1000:SIGTERM>2 3000:SIGKILL>2 ");
}

TEST_CASE_FIXTURE(Stage, "a hold needs no wake-up before its end, which verbs put off and probes do not") {
  config.holds = hold_failure;
  start();
  end(2, 1);
  CHECK(deadline() == hour);
  now = minute;
  send({.kind = Kind::verb, .verb = Verb::live});
  CHECK(deadline() == hour);
  send({.kind = Kind::verb, .verb = Verb::status});
  CHECK(deadline() == hour + minute);
  run_until(2 * hour);
  CHECK(core.phase() == Phase::done);
  CHECK(core.exit_status() == 1);
}

TEST_CASE_FIXTURE(Stage, "attempts back off from 25 ms to 1 s, and an unchanged reason is repeated every 30 s") {
  std::array<Str, 1> target{};
  std::array<Dependency, 1> dependency{};
  config.targets = Vector<Str>(target);
  config.targets.push("db:1");
  config.wait_timeout = minute;
  core.use_storage(dependency);
  world.clear();
  start();
  run_until(hour);
  CHECK(story == "0:try 0:said 25:try 75:try 175:try 375:try 775:try 1575:try 2575:try 3575:try 30575:said ");
  CHECK(core.exit_status() == 124);
}

TEST_CASE_FIXTURE(Stage, "a request lifts no limit of a drain that is under way") {
  SUBCASE("by default") {}
  SUBCASE("with --grace") { config.grace = minute; }
  notes_slow = false;
  add(3, 2).caught = term;
  add(4, 3).group = 4;
  start();
  end(2);
  run_until(second);
  send({Kind::signal, SIGTERM});
  run_until(hour);
  CHECK(story == "100:SIGTERM>3 5100:SIGKILL>-1 ");
  CHECK(core.exit_status() == 0);
}

TEST_CASE_FIXTURE(Stage, "a fork that has yet to run is no foreground command, even if its script seems to sleep") {
  command().program = Program::script;
  add(3, 2, Program::script).forked = true;
  world.at(3).state = 'R';
  request();
  end(2, 128 + SIGTERM);
  end(3, 128 + SIGKILL);
  CHECK(core.exit_status() == 128 + SIGTERM);
}

TEST_CASE_FIXTURE(Stage, "a script that died of the signal passes up its foreground command's failure, and no more") {
  config.ok_statuses.add(143);
  command().program = Program::script;
  add(3, 2).ignored = signal_bit(SIGINT);
  add(4, 2, Program::script);
  add(5, 4).caught = term;
  request();
  end(2, 143);
  end(4, 143);
  int expected = 0;
  SUBCASE("a failure") { end(5, expected = 3); }
  SUBCASE("a crash") { end(5, expected = 128 + SIGSEGV); }
  SUBCASE("its death of the signal") { end(5, 143); }
  SUBCASE("a status that -e allows") { config.ok_statuses.add(3), end(5, 3); }
  SUBCASE("a background job's failure") { end(3, 3); }
  CHECK(core.exit_status() == expected);
}

TEST_CASE_FIXTURE(Stage, "under --stop-signal outside, a signal is a request if it comes from outside") {
  config.stops_on_outside = true;
  start();
  send({Kind::signal, SIGUSR1});
  CHECK_FALSE(core.state().stop_requested);
  send({.kind = Kind::signal, .value = SIGUSR1, .from_outside = true});
  CHECK(core.state().stop_requested);
  CHECK(story == "0:SIGUSR1>2 0:SIGUSR1>2 ");
}
