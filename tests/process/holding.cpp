// When a hold begins, what it says, and what ends it.
#include "process/hold.h"

using namespace support;

namespace {

void check_not_held(const std::string& arguments, int status) {
  CAPTURE(arguments);
  const Outcome outcome = run_as_init("podinit --hold-timeout 10ms " + arguments);
  CHECK(outcome.status == status);
  CHECK_LACKS(outcome.output, held);
}

}  // namespace

TEST_SUITE_BEGIN("holding");

TEST_CASE("a failed command's file can be read in the hold, and the container still fails afterwards") {
  Container container = start_held("--hold failure " + sh("echo evidence >report; exit 1"));
  CHECK(ctl(container, "shell -- cat report").output == "evidence\n");
  CHECK(ctl(container, "continue").status == 0);
  CHECK(container.finish() == 1);
}

TEST_CASE("failure and exit hold after every kind of failure, and a stop keeps the status") {
  for (const std::string when : {"failure", "EXIT"}) {
    for (const auto& [command, status] : {std::pair{"sh -c 'exit 3'", 3},
                                          {"sh -c 'kill -9 $$'", 137},
                                          {"no-such-program", 127},
                                          {"/tmp", 126},
                                          {"--timeout 10ms sleep 100", 124}}) {
      Container container = start_held("--hold " + when + " " + command);
      CHECK(state_of(container) == "held");
      CHECK(container.stop() == status);
    }
  }
}

TEST_CASE("only exit holds after a success") {
  CHECK(start_held("--hold exit true").stop() == 0);
  const Outcome outcome = run_as_init("podinit --hold failure true");
  CHECK(outcome.status == 0);
  CHECK(outcome.output.empty());
}

TEST_CASE("--exit-ok applies before a failure is judged") { check_not_held("--hold failure -e 3 sh -c 'exit 3'", 0); }

TEST_CASE("before holds until continue, and not after the command") {
  Container container = start_held(std::string("--hold before ") + mendable);
  CHECK_LACKS(container.output(), "attempt");
  CHECK(ctl(container, "continue").status == 0);
  CHECK(container.finish() == 3);
  CHECK(container.count("attempt") == 1);
}

TEST_CASE("holds combine, from flags or from the variable") {
  for (const std::string init :
       {"podinit --hold before --hold=failure ", "env PODINIT_HOLD='before, failure' podinit "}) {
    Container container(init + mendable);
    container.await(held);
    ctl(container, "continue");
    container.await(held, 2);
    CHECK(container.stop() == 3);
  }
}

TEST_CASE("a bad hold option is refused") {
  for (const std::string option : {"--hold", "--hold-timeout"}) {
    const Outcome outcome = run_as_init("podinit " + option + " sometimes true");
    CHECK(outcome.status == 125);
    CHECK_ORDER(outcome.output, option, "sometimes");
  }
}

TEST_CASE("the announcement has the reason, the program, the time and the way in, but no argument") {
  Container container = start_held("--hold failure sh -c 'exit 3' secret", {}, "export TOKEN=secret");
  const std::string path = std::getenv("TEST_TOOLS") + std::string("/podinit");
  for (const char* part : {"sh failed with status 3", "1h", "docker exec"}) {
    CHECK_HAS(container.output(), part);
  }
  CHECK_HAS(container.output(), path + " ctl shell");
  CHECK_LACKS(container.output(), "secret");
  CHECK_LACKS(container.output(), "attach");
  CHECK_HAS(ctl(container, "status").output, "secret");
}

TEST_CASE("a whole command line given as one word leaks no argument into the log") {
  Container container = start_held("--hold failure 'server --password secret'");
  CHECK_LACKS(container.output(), "secret");
}

TEST_CASE("a stop request ends a hold before the start with 128+N, and nothing runs") {
  for (const int signal : {SIGTERM, SIGINT, SIGQUIT, SIGUSR1}) {
    Container container = start_held(std::string("--hold before --stop-signal USR1 --stop-delay 1h ") + mendable);
    CHECK(container.stop(signal) == 128 + signal);
    CHECK_LACKS(container.output(), "attempt");
  }
}

TEST_CASE("a stop request never begins a hold") {
  for (const int signal : {SIGTERM, SIGINT, SIGQUIT}) {
    Container container = start("--hold exit " + sh("echo ready; exec sleep 100"));
    await_process(container, "sleep 100");
    CHECK(container.stop(signal) == 128 + signal);
    CHECK_LACKS(container.output(), held);
  }
}

TEST_CASE("a command that fails during --stop-delay is not held") {
  Container container = start("--hold failure --stop-delay 1h " + sh("echo ready; read line; exit 3"));
  container.send(SIGTERM);
  settle(container);
  container.type("\n");
  CHECK(container.finish() == 3);
}

TEST_CASE("a resize, other signals and the end of stdin end no hold") {
  Container container = start_failed();
  container.close_input();
  for (const int signal : {SIGWINCH, SIGHUP, SIGUSR1, SIGCONT, SIGTSTP, SIGPIPE}) container.send(signal);
  settle(container);
  CHECK(state_of(container) == "held");
}

TEST_CASE("a stdin that is no terminal is never read") {
  Container container = start_held("--hold before cat");
  container.type("exit 9\n");
  container.close_input();
  CHECK(state_of(container) == "held");
  ctl(container, "continue");
  CHECK(container.finish() == 0);
  CHECK(container.output().ends_with("exit 9\n"));
}

TEST_CASE("what the command left stays alive until the hold ends, and is then signalled") {
  Container container = start_held("--hold failure --drain never " + sh("actor app left 50 & exit 3"));
  container.await("left ready");
  watch_for_a_while();  // past the linger
  settle(container, "app", "left");
  CHECK_LACKS(container.output(), got("left", SIGTERM));
  SUBCASE("by a stop request") { container.send(SIGTERM); }
  SUBCASE("by continue") { ctl(container, "continue"); }
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), "left saved");
}

TEST_CASE("a daemon stays as evidence after a timeout too") {
  Container container = start_held("--hold failure --timeout 300ms " + sh("setsid -f actor app left 0; sleep 100"));
  CHECK_LACKS(container.output(), got("left", SIGTERM));
  CHECK(container.stop() == 124);
  CHECK_HAS(container.output(), "left saved");
}

TEST_CASE("with --wait-all, a hold after a success begins when the last process has gone") {
  Container container = start("--wait-all --hold exit setsid -f " + sh(std::string("echo ready; ") + until_end));
  await_gone(container, "setsid");
  CHECK(state_of(container) == "running");
  CHECK(ctl(container, "ready").status == 0);
  open_gate("end");
  container.await(held);
  CHECK(container.stop() == 0);
}

TEST_CASE("with no /proc, a hold still begins, and ends on a request") {
  Container container =
      start_held("--hold failure " + sh("actor app left 0 & exit 3"), {}, "mount -t tmpfs none /proc");
  container.await("left ready");
  CHECK(container.stop() == 3);
  CHECK_HAS(container.output(), "left saved");
}

TEST_CASE("orphans are reaped in a hold") {
  Container container = start_failed();
  REQUIRE(container.exec("actor orphans many 100").status == 0);
  container.await_success("! grep -qs '^State:.Z' /proc/[0-9]*/status");
  CHECK(state_of(container) == "held");
}

TEST_CASE("a hold causes no wake-up, whatever has become of stdin and of past clients") {
  Container container = start_failed();
  ctl(container, "status");
  container.close_input();
  CHECK(wake_ups(container.pid()) == 0);
}

TEST_CASE("--hold-timeout ends a hold as continue does") {
  const Stopwatch watch;
  const Outcome outcome = run_as_init(std::string("podinit --hold before,failure --hold-timeout 200ms ") + mendable);
  CHECK(outcome.status == 3);
  CHECK(occurrences(outcome.output, "attempt") == 1);
  CHECK(watch.seconds() >= 0.4);
}

TEST_CASE("status and shell restart the hold's clock") {
  for (const std::string verb : {"status", "shell -- true"}) {
    Container container = start_failed("--hold-timeout 3s");
    watch_for_a_while(200);  // so that a clock that ran on would end early
    const Stopwatch watch;
    REQUIRE(ctl(container, verb).status == 0);
    CHECK(container.finish() == 3);
    CHECK(watch.seconds() >= 3);
  }
}

TEST_CASE("ready and live do not restart the hold's clock") {
  Container container = start_failed("--hold-timeout 500ms");
  const Child probes = container.enter("while :; do podinit ctl ready; podinit ctl live; sleep 0.02; done");
  CHECK(container.finish() == 3);
}

TEST_CASE("--timeout does not run during a hold") {
  Container container = start_held("--hold before --timeout 300ms true");
  watch_for_a_while();  // past --timeout
  ctl(container, "continue");
  CHECK(container.finish() == 0);
}

TEST_CASE("a missing or empty hold file means no hold, and no word") {
  write_file("empty", "");
  write_file("blank", " \r\n");
  for (const std::string file : {"missing", "empty", "blank"}) {
    const Outcome outcome = run_as_init("podinit --hold-file " + file + " " + mendable);
    CHECK(outcome.status == 3);
    CHECK(outcome.output == "attempt\n");
  }
}

TEST_CASE("the hold file is read afresh at each moment") {
  write_file("rule", "Before\r\n");
  Container container = start_held(std::string("--hold-file rule ") + mendable);
  write_file("rule", "before, failure");
  ctl(container, "continue");
  container.await(held, 2);
  write_file("rule", "");
  ctl(container, "retry");
  CHECK(container.finish() == 3);
  CHECK(container.count("attempt") == 2);
}

TEST_CASE("a hold file that appears while the command runs holds its failure") {
  CHECK(start_held("--hold-file rule " + sh("echo failure >rule; exit 3")).stop() == 3);
}

TEST_CASE("an unknown word in the hold file gets a warning, and the status is kept") {
  write_file("rule", "sometimes");
  const Outcome outcome = run_as_init(std::string("podinit --hold-file rule ") + mendable);
  CHECK(outcome.status == 3);
  CHECK_HAS(outcome.output, "sometimes");
}

TEST_CASE("a hold file that is no plain file neither holds nor stalls") {
  must("mkfifo fifo");
  for (const std::string file : {"fifo", ".", "/dev/zero"}) check_not_held("--hold-file " + file + " " + mendable, 3);
}
