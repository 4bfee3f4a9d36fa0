// --exec: podinit waits and confines, and then becomes the command.
#include "process/outcomes.h"

using namespace support;

TEST_SUITE_BEGIN("exec");

TEST_CASE("under --exec the command has podinit's pid and group, and its own status") {
  const std::string inner = sh("echo $$ $(cut -d ' ' -f 5 /proc/$$/stat); exit 7");
  const Outcome outcome = run_as_init(sh("setsid " + sh("echo $$ $$; exec podinit --exec -- " + inner) + "; exit $?"));
  CHECK(outcome.status == 7);
  CHECK(outcome.output == "2 2\n2 2\n");
}

TEST_CASE("under --exec a daemon that the command leaves runs on, as a child of the container's init") {
  Container container = start(sh("podinit --exec -- setsid -f actor app daemon 0; echo ready; read line"), 2);
  await_adopted(container, "actor app daemon");
  CHECK_LACKS(container.output(), "got");
  container.type("\n");
  CHECK(container.finish() == 0);
  check_saved(container, "daemon");
}

TEST_CASE("under --exec the command is no subreaper, and ignores what its caller ignored") {
  const std::string script = "(sleep 99 & echo $! >pid); grep PPid /proc/$(cat pid)/status; kill -HUP $$; echo lives";
  CHECK(output_of(sh("trap '' HUP; podinit --exec " + sh(script) + "; :")) == "PPid:\t1\nlives\n");
}

TEST_CASE("--exec waits first, and leaves root") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container("podinit --exec --user 65534:65534 --wait-for $PWD/go -- " +
                      sh("id -u; grep CapEff /proc/$$/status"));
  container.await("waiting for");
  CHECK_LACKS(container.output(), "65534");
  open_gate();
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "65534\nCapEff:\t0000000000000000\n");
}

TEST_CASE("under --exec a failed launch and an unmet dependency keep their statuses") {
  check_one_line(run_as_init("podinit --exec none"), 127, {"not found"});
  CHECK(run_as_init("podinit --exec --wait-timeout 0 --wait-for /none true").status == 124);
}

TEST_CASE("--exec refuses the options that need an init, and passes over their variables") {
  for (const std::string option : {"--grace 1", "--hold failure", "--timeout 1", "--wait-all", "--control", "-w"}) {
    check_options_refused("--exec " + option, {option.substr(0, option.find(' ')) + " needs an init"});
  }
  check_options_refused("", {"--grace needs an init"}, "export PODINIT_EXEC=1 PODINIT_GRACE=1");
  check_one_line(run_as_init("podinit --exec --wait-for /"), 125, {"--exec needs a command"});
  CHECK(output_of("podinit --exec echo ran", "export PODINIT_HOLD=before PODINIT_PAUSE=1 TINI_VERBOSITY=3") == "ran\n");
}
