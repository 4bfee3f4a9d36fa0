// What the command starts with, and what podinit does while it runs.
#include <filesystem>

#include "process/scene.h"

using namespace support;

TEST_SUITE_BEGIN("running");

TEST_CASE("the command is podinit's child and leads a group of its own") {
  const std::string script = "read -r pid _ _ parent group _ </proc/$$/stat; echo $parent $((pid - group))";
  CHECK(run_as_init("podinit " + sh(script)).output == "1 0\n");
}

TEST_CASE("the command starts with no signal blocked or ignored") {
  const Outcome outcome = run_as_init("env --ignore-signal --block-signal podinit grep ^Sig /proc/self/status");
  CHECK_HAS(outcome.output, "SigBlk:\t0000000000000000");
  CHECK_HAS(outcome.output, "SigIgn:\t0000000000000000");
}

TEST_CASE("the command inherits podinit's very descriptors, and no other") {
  write_file("in", "");
  const std::string report = sh("ls /proc/$$/fd; readlink /proc/$$/fd/[0127]; grep -h flags /proc/$$/fdinfo/[012]");
  const std::string files = " <in >out 2>errors 7>extra";
  REQUIRE(run_as_init(report + files).status == 0);
  const std::string bare = read_file("out");
  CHECK(run_as_init("podinit " + report + files).status == 0);
  CHECK(read_file("out") == bare);
}

TEST_CASE("the command gets all of stdin, and the directory and umask") {
  Container container("podinit " + sh("pwd; umask; cat"), {}, "cd /usr; umask 027");
  container.type("one\ntwo");
  container.close_input();
  CHECK(container.finish() == 0);
  CHECK(container.output() == "/usr\n0027\none\ntwo");
}

TEST_CASE("LISTEN_PID is rewritten only where it names podinit") {
  CHECK(run_as_init("env LISTEN_PID=1 podinit " + sh("echo $((LISTEN_PID - $$))")).output == "0\n");
  CHECK(run_as_init("env LISTEN_PID=11 podinit printenv LISTEN_PID").output == "11\n");
  CHECK(run_as_init("podinit printenv LISTEN_PID").status == 1);
}

TEST_CASE("a script with no #! line runs with /bin/sh, by path or from PATH") {
  write_file("bare", "echo \"$# $2\"; exit 7\n", 0755);
  for (const std::string command : {"podinit ./bare", "env PATH=$PWD:$PATH podinit bare"}) {
    const Outcome outcome = run_as_init(command + " a 'b c'");
    CHECK(outcome.status == 7);
    CHECK(outcome.output == "2 b c\n");
  }
}

TEST_CASE("the search passes over what cannot be executed, and works with no PATH") {
  write_file("echo", "");
  CHECK(run_as_init("env PATH=/missing:$PWD:$PATH podinit echo ran").output == "ran\n");
  CHECK(run_as_init("env -i $TEST_TOOLS/podinit echo ran").output == "ran\n");
}

TEST_CASE("podinit lets go of its directory and of descriptors above 2") {
  const Container container = start("actor listen app 3>low 9>high");
  CHECK(std::filesystem::read_symlink("/proc/" + std::to_string(container.pid()) + "/cwd") == "/");
  CHECK_LACKS(descriptors_of(container.pid()), "/low");
  CHECK_LACKS(descriptors_of(container.pid()), "/high");
  CHECK_HAS(descriptors_of(await_process(container, "actor")), "/high");
}

TEST_CASE("a normal run opens no socket and writes no file") {
  REQUIRE(run_as_init("strace -o trace podinit true").status == 0);
  const std::string trace = read_file("trace");
  CHECK_HAS(trace, "exited with 0");
  for (const char* call : {"socket", "O_WRONLY", "O_CREAT", "write(", "mkdir"}) CHECK_LACKS(trace, call);
}

TEST_CASE("podinit does not wake up while the command runs, or while it pauses") {
  const Container running = start("--timeout 1h actor listen app");
  CHECK(wake_ups(running.pid()) == 0);
  const Container paused = start("--pause", 0);
  CHECK(wake_ups(paused.pid()) == 0);
}

TEST_CASE("orphans are reaped in every state") {
  std::string arguments = "actor app app gate";
  bool stopping = false;
  SUBCASE("running") {}
  SUBCASE("paused") { arguments = "--pause"; }
  SUBCASE("stopping") { stopping = true; }
  SUBCASE("delaying a stop") {
    arguments = "--stop-delay 1h " + arguments;
    stopping = true;
  }
  Container container = start(arguments, arguments == "--pause" ? 0 : 1);
  if (stopping) container.send(SIGTERM);
  REQUIRE(container.exec("actor orphans many 200").status == 0);
  container.await_success("[ $(ls -d /proc/[0-9]* | wc -l) -lt 10 ] && ! grep -qs '^State:.Z' /proc/[0-9]*/status");
  CHECK(container.alive());
}

TEST_CASE("a child that died before podinit was executed is reaped") {
  Container container(
      "python3 -c 'import os; os.waitid(os.P_PID, os.fork() or os._exit(0), os.WEXITED | os.WNOWAIT); "
      R"(os.execlp("podinit", "podinit", "sleep", "100")')");
  await_process(container, "sleep 100");
  container.await_success("! grep -qs '^State:.Z' /proc/[0-9]*/status");
  CHECK(container.alive());
}

TEST_CASE("an orphan's status is not taken for the command's") {
  const std::string script = "orphan=$(sh -c '(exit 9) & echo $!'); while [ -e /proc/$orphan ]; do :; done; exit 4";
  CHECK(run_as_init("podinit " + sh(script)).status == 4);
}

TEST_CASE("--pause drains on TERM, INT or QUIT, and exits 0") {
  for (const int signal : {SIGTERM, SIGINT, SIGQUIT}) {
    Container container = start("-P", 0);
    Child step = container.enter("exec actor app step 50");
    step.await("ready");
    CHECK(container.stop(signal) == 0);
    CHECK(container.output().empty());
    step.finish();
    check_only_saved(step, "step");
  }
}

TEST_CASE("--pause outlasts other signals and the end of stdin") {
  Container container = start("--pause", 0);
  container.close_input();
  for (const int signal : {SIGHUP, SIGUSR1, SIGWINCH, SIGPIPE, SIGTSTP, SIGCHLD, 40}) container.send(signal);
  settle(container);
  CHECK(container.exec("true").status == 0);
  CHECK(container.stop() == 0);
}
