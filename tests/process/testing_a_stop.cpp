// --test-stop, where podinit is the init.
#include "process/hold.h"
#include "process/tested.h"

using namespace support;

TEST_SUITE_BEGIN("testing a stop");

TEST_CASE("a clean stop behind a wrapper is told from the tree to the verdict, and exits 0") {
  const Outcome outcome = tested(sh(script("app", std::string("trap 'echo saved; exit 0' TERM") + then_idle) + "; :"));
  CHECK(outcome.status == 0);
  CHECK(outcome.output == R"(saved
podinit: test stop by SIGTERM
processes:
  sh has no handler for SIGTERM
    app has a trap for SIGTERM
timeline:
  T sh gets SIGTERM: it is the command
  T sh dies of SIGTERM
  T app gets SIGTERM: its parent has ended
  T app exits with 0
note: with no init, sh would run until it is killed: it has no handler
verdict: PASS, a clean stop in T; it ran sh, app
)");
}

TEST_CASE("a duration counts from the launch, and the limit from the request") {
  const Stopwatch watch;
  const Outcome outcome =
      tested("--test-limit 300ms --wait-for 'exec:sleep 0.3' " + std::string(ignoring_sleeper), "0.3");
  CHECK(watch.seconds() >= 0.9);
  CHECK_HAS(outcome.output, "processes:");
}

TEST_CASE("a stuck trap passes and a program with no handler is unsure, and both are named") {
  const Outcome stuck = tested(sh("trap 'exit 0' TERM; while :; do sleep 60; done 2>/dev/null"), cue_when("sleep"));
  CHECK(stuck.status == 0);
  CHECK_ORDER(stuck.output, "sleep gets SIGTERM: it only waits", "T sleep ends\n  T sh exits with 0\n");
  CHECK_HAS(stuck.output, "with no init, sh would run until it is killed: its trap was stuck");
  CHECK_LACKS(stuck.output, "saved nothing");
  const Outcome bare = tested(sh("mkfifo idle; exec wc idle"), cue_when("wc"));
  CHECK(bare.status == 2);
  CHECK_HAS(bare.output, "wc has no handler, and so saved nothing");
  CHECK_LACKS(tested(sh(std::string("trap 'exit 0' TERM") + then_idle)).output, "note:");
}

TEST_CASE("a process that fails in its handler fails the test, as the command or behind a wrapper") {
  for (const auto& [on_term, end] : {std::pair{"exit 3", "exits with 3"}, {"kill -USR1 $$", "dies of SIGUSR1"}}) {
    const std::string app = script("app", "trap '" + std::string(on_term) + "' TERM" + then_idle);
    for (const std::string& command : {app, sh(app + "; :")}) {
      const Outcome outcome = tested(command);
      check_fails(outcome, std::string("app failed in the stop by SIGTERM: it ") + end, "handler");
      CHECK_HAS(outcome.output, std::string("T app ") + end);
    }
  }
  CHECK(tested("-e 3 " + sh(std::string("trap 'exit 3' TERM") + then_idle)).status == 0);
}

TEST_CASE("what is left at the limit is killed with no last call, and its cause has a fix") {
  const std::string limit = "--test-limit 300ms ";
  const std::string job = script("job", std::string(":") + then_idle);
  const Outcome silent = tested(limit + bash("trap : TERM; " + job + " & while :; do wait; done"));
  check_fails(silent, "bash never passed SIGTERM on to job", "-g");
  CHECK_HAS(silent.output, "job is killed (left alone: its parent is trusted to stop it)");
  check_fails(tested(limit + sh("trap : TERM; " + job + "; :")), "sh cannot run its trap for SIGTERM while job runs",
              "exec");
  check_fails(tested(limit + sh(std::string("trap '' TERM") + then_idle)), "sh ignores SIGTERM", "handler");
  check_fails(tested(limit + sh(std::string("trap 'sleep 999' TERM") + then_idle)),
              "sh had not ended in time after SIGTERM", "longer grace period");
  CHECK(tested("-g " + bash("trap 'wait; exit 0' TERM; " + job + " & wait")).status == 0);
}

TEST_CASE("the cause is the script that kept a server waiting, and -g is no fix for a child in another group") {
  check_fails(tested("--head-start 100ms --test-limit 2s " + sh("trap : TERM; actor server app gate >log; :"),
                     "'exec:grep -q ready log'"),
              "sh cannot run its trap for SIGTERM while actor runs", "exec");
  const std::string server = script("server", std::string("trap 'sleep 999' TERM") + then_idle);
  const Outcome apart =
      tested("-g --test-limit 300ms " + bash("trap : TERM; setsid " + server + " & while :; do wait; done"));
  check_fails(apart, "bash may never have passed SIGTERM on to server", "pass it on");
  CHECK_LACKS(apart.output, "-g");
}

TEST_CASE("an end that only a parent saw is noted, and a kill by another hand is no fault of the handler") {
  const std::string app = script("app", std::string("trap 'exit 3' TERM") + then_idle);
  const Outcome hidden = tested(sh("trap 'kill $!; wait; exit 0' TERM; " + app + " & wait"));
  CHECK(hidden.status == 0);
  CHECK_HAS(hidden.output, "only its parent saw whether app failed");
  check_fails(tested(sh(std::string("trap 'kill -KILL $$' TERM") + then_idle)),
              "sh failed in the stop by SIGTERM: it dies of SIGKILL", "su ");
}

TEST_CASE("a kill by --drain fails the test, well within the limit") {
  const Outcome outcome =
      tested("--test-limit 1h --drain 100ms " + sh(script("app", std::string("trap '' TERM") + then_idle) + "; :"));
  check_fails(outcome, "app ignores SIGTERM", "handler");
}

TEST_CASE("a command that ends first, or a target that stays down, fails the test") {
  for (const std::string when : {"1h", "/none"}) {
    check_fails(tested("true", when), "the command ended with 0 before the stop was due", "sooner");
  }
  check_fails(tested("--wait-timeout 100ms sleep 999", "/none"), "the target did not come up", "--wait-timeout");
}

TEST_CASE("a command that cannot start keeps its status, and gets no report") {
  check_one_line(run_as_init("podinit --test-stop 1s none"), 127, {"not found"});
}

TEST_CASE("a request from outside is no test, and is followed by none of podinit's own") {
  Container container = start("--test-stop $PWD/cue actor app app gate");
  container.send(SIGTERM);
  container.await(got("app", SIGTERM));
  open_gate("cue");
  watch_for_a_while(1500);
  open_gate();
  CHECK(container.finish() == 1);
  check_saved(container, "app");
  CHECK_HAS(container.output(), "a signal or --timeout ended the run before the stop was due");
}

TEST_CASE("the request is the first --stop-signal, and is rewritten and delayed as any other") {
  const std::string app = sh(std::string("trap 'exit 0' USR1") + then_idle);
  CHECK_HAS(tested("--stop-signal USR1,HUP " + app).output, "sh gets SIGUSR1");
  CHECK_HAS(tested("-r TERM:USR1 " + app).output, "sh gets SIGUSR1");
  const Outcome delayed = tested("--stop-signal USR1 --stop-delay 1h --test-limit 200ms " + app);
  CHECK(delayed.status == 1);
  CHECK_LACKS(delayed.output, " gets ");
}

TEST_CASE("a command that fails within --stop-delay fails the test") {
  const std::string until_stopping = "until podinit ctl status | grep -q '^state: *stopping'; do :; done; exit 3";
  check_fails(tested("--control --stop-delay 1h --test-limit 1h " + sh(until_stopping), "0"),
              "sh failed in the stop by SIGTERM: it exits with 3", "handler");
}

TEST_CASE("the variables do the same, and do not reach the command") {
  const Outcome outcome = run_as_init("podinit " + sh(std::string("env | grep PODINIT; trap '' TERM") + then_idle),
                                      "export PODINIT_TEST_STOP=$PWD/ready PODINIT_TEST_LIMIT=100ms");
  CHECK(outcome.status == 1);
  CHECK_HAS(outcome.output, "ignores SIGTERM");
  CHECK_LACKS(outcome.output, "PODINIT_");
}

TEST_CASE("the target is tried in the command's directory, and keeps its secret") {
  const Outcome outcome = run_as_init("podinit --test-stop 'exec:test -e ready -o -e hunter2' " +
                                      sh(std::string("cat /proc/1/cmdline") + then_idle));
  CHECK(outcome.status == 0);
  CHECK_HAS(outcome.output, "exec:test ");
  CHECK_LACKS(outcome.output, "hunter2");
}

TEST_CASE("a name stays text, in the report and in its JSON, which is one object a line") {
  const std::string app =
      sh(std::string(R"(printf '\033[2J"\n\377\1\1\1\1\1\1\1\1' >/proc/$$/comm; trap 'exit 3' TERM)") + then_idle);
  const Outcome text = tested(app);
  CHECK_HAS(text.output, R"(\x1b[2J"\n\xff)");
  CHECK_LACKS(text.output, "\x1b");
  must("rm -f ready idle*");
  CHECK(run_as_init("podinit -q --log-format json --test-stop $PWD/ready " + app + " 2>report").status == 1);
  CHECK(must(R"(jq -Rr 'fromjson | [.level, .kind, .signal, .status, .clean, .mend != null] | join(" ")' report)") ==
        "info process    false\ninfo signal 15   false\ninfo end  3  false\nerror fault    true\nerror verdict   false "
        "false\n");
  CHECK(must("jq -j 'select(.kind == \"fault\").name' report").starts_with("\x1b[2J\"\n"));
}

TEST_CASE("a crowd is cut short in the report, and a fault in it is not") {
  const std::string app = script("app", std::string("trap 'exit 3' TERM") + then_idle);
  const Outcome outcome = tested(sh("for i in $(seq 1100); do sleep 999 & done; " + app + "; :"));
  check_fails(outcome, "app failed in the stop by SIGTERM: it exits with 3", "handler");
  CHECK(occurrences(outcome.output, "\n") < 100);
  CHECK_HAS(outcome.output, " more\n");
}

TEST_CASE("with no /proc the verdict still stands, and the report says what it lacks") {
  // The whole group gets the signal at once, and a wrapper that has not died yet would take the status with it.
  const std::string app =
      script("app", std::string("trap 'while kill -0 $PPID; do :; done 2>&-; exit 3' TERM") + then_idle);
  const Outcome failing = tested(sh(app + "; :"), "$PWD/ready", hide_proc);
  CHECK(failing.status == 1);
  CHECK_HAS(failing.output, "/proc does not show");
  CHECK(tested(sh(std::string("trap 'exit 0' TERM") + then_idle), "$PWD/ready", hide_proc).status == 0);
  CHECK(tested("--test-limit 100ms " + sh(std::string("trap '' TERM") + then_idle), "$PWD/ready", hide_proc).status ==
        1);
}

TEST_CASE("--test-expect fails a stop that saves nothing, and settles one that is unsure") {
  const std::string expect = "--test-expect $PWD/saved --test-expect 'exec:grep -q rows saved' ";
  check_fails(tested("--test-expect $PWD/saved " + sh("trap 'exit 0' TERM" + then_idle)),
              "a check failed after the stop: [^\n]*/saved: no such file or directory", "finish its save");
  check_fails(tested(expect + sh("trap ': >saved; exit 0' TERM" + then_idle)),
              "a check failed after the stop: exec:grep: exit status 1", "finish its save");
  CHECK(tested(expect + sh("trap 'echo rows >saved; exit 0' TERM" + then_idle)).status == 0);
  CHECK(tested(expect + sh("mkfifo idle; exec wc idle"), cue_when("wc")).status == 0);
  CHECK(tested(expect + sh("trap 'exit 3' TERM" + then_idle)).status == 1);
  const Outcome listed = tested(sh("cat /proc/1/environ; trap 'exit 0' TERM" + then_idle) + " >environ", "$PWD/ready",
                                "export PODINIT_TEST_EXPECT=\"$PWD/saved,exec:test -e hunter2\"");
  CHECK(listed.status == 1);
  CHECK_LACKS(listed.output + read_file("environ"), "hunter2");
}

TEST_CASE("a daemon's error, and a server that podinit signalled behind a trap, are unsure") {
  const std::string daemon = script("daemon", "trap 'exit 3' TERM" + then_idle);
  const Outcome failed =
      tested(sh("setsid -f " + daemon + "; exec sleep 999"), "'exec:sh -c \"test -e ready && sleep 0.2\"'");
  CHECK(failed.status == 2);
  CHECK_HAS(failed.output, "doubt: daemon failed in the stop by SIGTERM: it exits with 3");
  const Outcome server =
      tested("--head-start 100ms " + sh("trap 'exit 0' TERM; actor server app >log; :"), "'exec:grep -q ready log'");
  CHECK(server.status == 2);
  CHECK_HAS(server.output, "took it for a server");
}

TEST_CASE("the status of what a trap has started is no failure") {
  for (int round = 0; round < 10; ++round) {
    CHECK(tested(sh("trap '(sleep 0.05; exit 1) & pgrep none & exit 0' TERM" + then_idle)).status == 0);
  }
}

TEST_CASE("an app that fails after its launcher or its helper has gone is not blamed for it") {
  const std::string app = script("app", "trap 'sleep 0.5; echo saving; exit 0' TERM" + then_idle);
  const std::string launcher = "perl -e 'open my $output, \"-|\", @ARGV; print while <$output>' ";
  check_fails(tested(launcher + app),
              "app failed in the stop by SIGTERM: it dies of SIGPIPE. Its output was a broken pipe by then, since perl "
              "had ended",
              "start app without perl");

  const std::string needy = script("needy", "trap 'sleep 1; kill -0 $1 2>&- || exit 3; exit 0' TERM" + then_idle);
  const std::string wrapper = sh("mkfifo idle; wc idle & " + needy + " $!; :");
  check_fails(tested("--head-start 100ms " + wrapper), "needy failed [^\n]*podinit had stopped wc by then",
              "PODINIT_HEAD_START");
  CHECK_HAS(tested("--head-start 1h " + wrapper).output, "needy exits with 0");
}

TEST_CASE("a test enters no hold") {
  for (const std::string when : {"before", "failure", "exit"}) {
    check_fails(tested(sh("exit 3"), "1h", "export PODINIT_HOLD=" + when),
                "the command ended with 3 before the stop was due", "sooner");
  }
}

TEST_CASE("with request, the test is of the signal that comes from outside") {
  Container container("podinit --test-stop request " + sh("trap 'exit 0' USR1" + then_idle));
  await_ready();
  CHECK(container.stop(SIGUSR1) == 0);
  CHECK_HAS(container.output(), "test stop by SIGUSR1");

  must("rm idle*");
  Container deaf("podinit --test-stop request --test-limit 200ms " + sh(":" + then_idle));
  await_ready();
  CHECK(deaf.stop(SIGWINCH) == 1);
  CHECK_HAS(deaf.output(), "--stop-signal outside");
}

TEST_CASE("a bad moment, or none to stop, is refused") {
  check_options_refused("--test-stop soon", {"--test-stop", "'soon'", "a duration", "a target"});
  check_options_refused("--test-stop redis://:hunter2@db:0", {"'redis://...'", "port"});
  check_options_refused("--test-stop 1s --test-expect db:5432", {"--test-expect", "path", "exec:COMMAND"});
  check_options_refused("--test-stop 1s --test-limit x", {"--test-limit"});
  check_one_line(run_as_init("podinit --test-stop 1s --pause"), 125, {"needs a command"});
}
