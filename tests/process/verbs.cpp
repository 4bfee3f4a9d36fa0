// podinit ctl.
#include "process/hold.h"

using namespace support;

TEST_SUITE_BEGIN("verbs");

TEST_CASE("status shows the state, reason, command, directory, user, exit, time and processes") {
  const Container container = start_held("--hold failure " + sh("sleep 100 & exit 3"), {}, "cd /usr/share");
  await_process(container, "sleep 100");
  const Outcome status = ctl(container, "status");
  CHECK(status.status == 0);
  for (const char* part : {"held", "failed with status 3", "sh -c 'sleep 100 & exit 3'", "/usr/share", "uid 0",
                           "last exit:  3", "time left:  1h", "3 sleep"}) {
    CHECK_HAS(status.output, part);
  }
}

TEST_CASE("the JSON has the command as an array, and a null status before any") {
  Container container = start_held("--hold before,failure sh -c 'exit 3' 'a\"b\\\n\033' ''");
  const std::string before = ctl(container, "status --json").output;
  CHECK_HAS(before, R"("reason":"before)");
  CHECK_HAS(before, R"("exit_status":null)");
  CHECK_HAS(before, R"("command":["sh","-c","exit 3","a\"b\\)");
  CHECK_HAS(before, R"(\u001b",""])");
  CHECK(occurrences(before, "\n") == 1);
  ctl(container, "continue");
  container.await(held, 2);
  CHECK_HAS(ctl(container, "status --json").output, R"("exit_status":3)");
}

TEST_CASE("status and the probes follow a run from running to stopping") {
  Container container = start("--control --stop-delay 1h actor app app gate");
  CHECK(state_of(container) == "running");
  CHECK(ctl(container, "ready").status == 0);
  for (const char* moment : {"in the delay", "while the command saves"}) {
    INFO(std::string(moment));
    container.send(SIGTERM);
    settle(container);
    CHECK(state_of(container) == "stopping");
    CHECK(ctl(container, "ready").status == 1);
    CHECK(ctl(container, "live").status == 0);
  }
}

TEST_CASE("a pause is paused, and not ready") {
  const Container container = start("--control --pause", 0);
  CHECK(state_of(container) == "paused");
  CHECK_HAS(ctl(container, "status --json").output, R"("command":[])");
  CHECK(ctl(container, "ready").status == 1);
}

TEST_CASE("in a hold, ready fails, and live succeeds without running its command") {
  const Container container = start_failed();
  CHECK(ctl(container, "ready").status == 1);
  CHECK(ctl(container, "live").status == 0);
  CHECK(ctl(container, "live -- sh -c 'echo ran >probed; exit 7'").status == 0);
  CHECK(read_file("probed").empty());
}

TEST_CASE("outside a hold, live has its command's status") {
  const Container container = start("--control actor listen app");
  CHECK(ctl(container, "live").status == 0);
  CHECK(ctl(container, "live -- sh -c 'exit 7'").status == 7);
  CHECK(ctl(container, "live -- no-such-program").status == 127);
}

TEST_CASE("retry runs the command again under the same hold rules") {
  Container container = start_failed();
  CHECK(ctl(container, "retry").status == 0);
  container.await(held, 2);
  open_gate("mended");
  CHECK(ctl(container, "retry").status == 0);
  CHECK(container.finish() == 0);
  CHECK(container.count("attempt") == 3);
}

TEST_CASE("retry finds a program that has been put in place") {
  Container container = start_held("--hold failure ./late");
  write_file("late", "exit 0\n", 0755);
  ctl(container, "retry");
  CHECK(container.finish() == 0);
}

TEST_CASE("a retry has the same directory, variables and descriptors") {
  const std::string script = "echo \"$PWD $A $((LISTEN_PID - $$))\" >&7; exit 3";
  Container container = start_held("--hold failure " + sh(script), {}, "exec 7>log; cd /usr; export A=b LISTEN_PID=1");
  ctl(container, "retry");
  container.await(held, 2);
  CHECK(read_file("log") == "/usr b 0\n/usr b 0\n");
}

TEST_CASE("a retry has a --timeout of its own") {
  Container container = start_held("--hold failure --timeout 500ms " + sh("[ -e mended ] || sleep 100"));
  ctl(container, "retry");
  container.await(held, 2);
  open_gate("mended");
  ctl(container, "retry");
  CHECK(container.finish() == 0);
}

TEST_CASE("a retry first ends what the last run left, and spares whoever is debugging") {
  const std::string script =
      "[ -e mended ] && exec actor app second 0; actor app member 50 & setsid -f actor app daemon 50; read line; exit "
      "3";
  Container container = start("--hold failure " + sh(script), 2);
  Child early = container.enter("exec actor app early 0");
  early.await("ready");
  container.type("\n");
  container.await(held);
  Child shell =
      container.enter("exec podinit ctl shell -- " + sh("setsid -f actor app tool 0; exec actor app shell 0"));
  shell.await("ready", 2);
  open_gate("mended");
  CHECK(ctl(container, "retry").status == 0);
  container.await("second ready");
  CHECK_ORDER(container.output(), "member saved", "second ready");
  CHECK_ORDER(container.output(), "daemon saved", "second ready");
  CHECK_LACKS(early.output() + shell.output(), "got");
  CHECK(container.stop() == 0);
  CHECK(early.finish() == 0);
  CHECK(shell.finish() == 0);
}

TEST_CASE("a retry kills a leftover that stays, after --drain") {
  Container container =
      start("--hold failure --drain 100ms " + sh("[ -e mended ] && exit; actor listen left & read line; exit 3"));
  container.type("\n");
  container.await(held);
  open_gate("mended");
  ctl(container, "retry");
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "killing pid 3");
}

TEST_CASE("a debugging session outlasts retry after retry, and is signalled when the container ends") {
  Container container = start_failed();
  Child shell =
      container.enter("exec podinit ctl shell -- " + sh("setsid -f actor app tool 0; exec actor app shell 0"));
  shell.await("ready", 2);
  watch_for_a_while(30);  // start times count in ticks of 10 ms, and these must be older than the next run
  for (int holds = 2; holds <= 4; ++holds) {
    ctl(container, "retry");
    container.await(held, holds);
  }
  CHECK_LACKS(shell.output(), "got");
  CHECK(container.stop() == 3);
  CHECK(shell.count("saved") == 2);
}

TEST_CASE("a retry also ends what a leftover has started during the hold") {
  const std::string script = "[ -e mended ] && exit; (" + std::string(until_end) + "actor app orphan 0 &) & exit 3";
  Container container = start_held("--hold exit " + sh(script));
  open_gate("end");
  container.await("orphan ready");
  open_gate("mended");
  ctl(container, "retry");
  container.await(held, 2);
  CHECK_HAS(container.output(), "orphan saved");
}

TEST_CASE("a stop request while a retry clears up starts nothing, and keeps the failure") {
  Container container = start("--hold failure " + sh("actor app left gate & read line; exit 3"));
  container.type("\n");
  container.await(held);
  ctl(container, "retry");
  container.await(got("left", SIGTERM));
  container.send(SIGTERM);
  settle(container, "app", "left");
  open_gate();
  CHECK(container.finish() == 3);
  CHECK(container.count("left ready") == 1);
  CHECK(container.count(got("left", SIGTERM)) == 1);
}

TEST_CASE("exit leaves the hold with the given status") {
  for (const int code : {0, 12, 255}) {
    Container container = start_failed();
    CHECK(ctl(container, "exit " + std::to_string(code)).status == 0);
    CHECK(container.finish() == code);
  }
}

TEST_CASE("exit before the start runs nothing") {
  Container container = start_held(std::string("--hold before ") + mendable);
  ctl(container, "exit 0");
  CHECK(container.finish() == 0);
  CHECK_LACKS(container.output(), "attempt");
}

TEST_CASE("a verb that does not fit the state says so and exits 1") {
  Container container = start("--hold failure actor app app 0");
  for (const char* verb : {"retry", "continue", "exit 9"}) {
    const Outcome outcome = ctl(container, verb);
    CHECK(outcome.status == 1);
    CHECK_HAS(outcome.output, "running");
  }
  CHECK(container.stop() == 0);
}

TEST_CASE("a wrong use of ctl shows the verbs and changes nothing") {
  Container container = start_failed();
  for (const char* words : {"", "restart", "exit", "exit 256", "exit -1", "exit 0 0", "retry now", "status --xml"}) {
    const Outcome outcome = ctl(container, words);
    CHECK(outcome.status == 125);
    CHECK_HAS(outcome.output, "continue");
  }
  CHECK(container.stop() == 3);
}

TEST_CASE("ctl ignores the variables that configure a run") {
  const Container container = start_failed();
  const Outcome outcome = container.exec("PODINIT_GRACE=soon PODINIT_GRAZE=1 PODINIT_PAUSE=1 podinit ctl status");
  CHECK(outcome.status == 0);
  CHECK(outcome.output.starts_with("state:"));
}

TEST_CASE("a program named ctl runs after --") {
  write_file("ctl", "exit 7\n", 0755);
  CHECK(run_as_init("env PATH=$PWD:$PATH podinit -- ctl status").status == 7);
}

TEST_CASE("shell has the command's environment and directory, and exits with its own status") {
  const Container container = start_held("--hold before true", {}, "cd /usr; export A='b c' PODINIT_GRACE=1");
  const std::string script = "echo \"$PWD,$A,$CALLER,$PODINIT_GRACE\"; exit 7";
  const Outcome outcome = container.exec("CALLER=x podinit ctl shell -- " + sh(script));
  CHECK(outcome.status == 7);
  CHECK(outcome.output == "/usr,b c,,\n");
  CHECK(container.exec("echo 'echo $A; exit 5' | podinit ctl shell").output == "b c\n");
  CHECK(ctl(container, "shell -- no-such-program").status == 127);
  CHECK(ctl(container, "shell -- ls /proc/self/fd").output == "0\n1\n2\n3\n");
}

TEST_CASE("shell carries a large environment whole, while the command runs") {
  Container container("podinit --control actor listen app", {},
                      "for v in A B C D; do export $v=$(printf %0100000d 0); done");
  container.await("ready");
  CHECK(ctl(container, "shell -- sh -c 'echo ${#A} ${#D}'").output == "100000 100000\n");
}

TEST_CASE("an open debug shell does not hold up a stop") {
  Container container = start_failed("--drain never");
  Child shell = container.enter("exec podinit ctl shell", on_terminal);
  shell.type("sleep 100\n");
  await_process(container, "sleep 100");
  CHECK(container.stop() == 3);
}

TEST_CASE("in an image with no shell, shell prints a line that brings one along") {
  const Container container = start_held("--hold before true", {}, "export PATH=$TEST_TOOLS");
  REQUIRE(container.exec("mount -t tmpfs none /bin").status == 0);
  const Outcome outcome = run("nsenter -t " + std::to_string(container.pid()) + " -m -n -p podinit ctl shell");
  CHECK(outcome.status != 0);
  CHECK_ORDER(outcome.output, "docker run", "--pid container:");
}

TEST_CASE("run gives the command the caller's streams and its own surroundings, and the hold goes on") {
  Container container =
      start_held("--hold before,failure " + sh(R"(read -r line; echo "[$line $PWD $WHO $0]"; exit 7)") + " ''", {},
                 "cd /usr/share; export WHO=me");
  for (int round = 0; round < 2; ++round) {
    const Outcome outcome = container.exec("echo typed | podinit ctl run");
    CHECK(outcome.status == 7);
    CHECK(outcome.output == "[typed /usr/share me ]\npodinit: sh exited with status 7\n");
  }
  CHECK_HAS(ctl(container, "status").output, "last exit:  none");
  CHECK_LACKS(container.output(), "typed");
  CHECK(state_of(container) == "held");
}

TEST_CASE("run says why the command cannot start, and is refused outside a hold or with no command") {
  const Outcome missing = ctl(start_held("--hold failure none"), "run");
  CHECK(missing.status == 127);
  CHECK_HAS(missing.output, "not found on PATH");
  const Outcome running = ctl(start("--control actor app app"), "run");
  CHECK(running.status == 1);
  CHECK_HAS(running.output, "the state is running");
  const Outcome idle = ctl(start_held("--hold exit --wait-for /tmp"), "run");
  CHECK(idle.status == 1);
  CHECK_HAS(idle.output, "no command");
}

TEST_CASE("run is confined as the command is") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container =
      start_held("--hold before --user 54321:54321 --no-new-privs grep -E '^(Uid|NoNew)' /proc/self/status");
  CHECK(ctl(container, "run").output ==
        "Uid:\t54321\t54321\t54321\t54321\nNoNewPrivs:\t1\npodinit: grep exited with status 0\n");
}
