// What the terminal, and stops that are only presumed, do to a job.
#include "support/container.h"

using namespace support;

TEST_SUITE_BEGIN("terminal");

namespace {

Container shell() { return Container("env 'PS1=prompt$ ' bash --norc -i", {.terminal = true}); }

}  // namespace

TEST_CASE("a request reaches an app that outlived the SIGQUIT which ended its wrapper") {
  write_file("app", "trap 'echo dumped' QUIT; trap 'echo saved; exit' TERM; echo ready; while :; do sleep 0.01; done");
  Container container("podinit -- sh -c 'sh app; echo done'");
  container.await("ready");
  container.send(SIGQUIT);
  container.await("dumped");
  container.await("still stopping");
  CHECK(container.stop() == 131);
  CHECK(container.count("saved") == 1);
}

TEST_CASE("a command that stops itself, or Ctrl-Z with no command running, gives the shell its prompt") {
  Container bash = shell();
  SUBCASE("SIGSTOP") { bash.type("podinit sh -c 'kill -STOP $$'\n"); }
  SUBCASE("waiting") {
    bash.type("podinit --wait-for /missing\n");
    bash.await("waiting for /missing");
    bash.type("\x1a");
  }
  bash.await("Stopped");
  CHECK(bash.count("Stopped") >= 1);
}

TEST_CASE("fg gives the terminal to a job that reads") {
  Container bash = shell();
  SUBCASE("stopped in the background, in child mode") {
    bash.type("set -b; podinit -c sh -c 'head -n 1 | tr a-z A-Z' &\n");
    bash.await("Stopped");
    bash.type("fg\n");
  }
  SUBCASE("still running") {
    bash.type("podinit sh -c ': >up; until test -e go; do sleep 0.01; done; head -n 1 | tr a-z A-Z' &\n");
    bash.await_success("test -e up");
    bash.type("fg\n");
    bash.await("tr a-z", 2);
    bash.await_success("ps -C podinit -o stat= | grep -q +");
    write_file("go", "");
  }
  bash.type("typed\n");
  bash.await("TYPED");
  CHECK(bash.count("TYPED") == 1);
}

TEST_CASE("--user gives away neither its caller's terminal nor a named pipe") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Child bash("mkfifo -m 600 f; unshare -pf podinit --user 7 true <>f; echo owners $(stat -L -c %u f /dev/stderr).",
             {.terminal = true});
  bash.finish();
  CHECK_HAS(bash.output(), "owners 0 0.");
}

TEST_SUITE_END();
