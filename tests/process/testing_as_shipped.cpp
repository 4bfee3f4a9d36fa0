// --test-stop, where podinit is the engine's init and so no part of the image.
#include "process/hold.h"
#include "process/tested.h"

using namespace support;

namespace {

std::string by_engine(const std::string& command, const std::string& variables,
                      const std::string& init = "/sbin/docker-init") {
  must("rm -f ready idle* saved");
  return "env PODINIT_QUIET=1 PODINIT_TEST_STOP=$PWD/ready " + variables + " bash -c 'exec -a " + init +
         " podinit -- \"$@\"' - " + command;
}

Outcome shipped(const std::string& command, const std::string& variables = "") {
  return steadied(run_as_init(by_engine(command, variables)));
}

const std::string briefly = "PODINIT_TEST_LIMIT=300ms";

std::string saving_app() { return script("app", "trap ': >saved; exit 0' TERM" + then_idle); }

}  // namespace

TEST_SUITE_BEGIN("testing an image as it is shipped");

TEST_CASE("a wrapper with no handler keeps the signal from its app, under either engine, unless podinit is asked for") {
  const std::string wrapped = sh(saving_app() + "; :");
  for (const std::string init : {"/sbin/docker-init", "/run/podman-init"}) {
    const Outcome outcome = steadied(run_as_init(by_engine(wrapped, briefly, init)));
    check_fails(outcome, "sh has no handler for SIGTERM, and the kernel drops such a signal to PID 1",
                "podinit the ENTRYPOINT");
    CHECK_HAS(outcome.output, "as the image is shipped");
    CHECK_LACKS(outcome.output, " gets ");
    must("test ! -e saved");
  }
  CHECK(shipped(wrapped, "PODINIT_TEST_WITH_PODINIT=1 PODINIT_TEST_EXPECT=$PWD/saved").status == 0);
  CHECK(shipped(saving_app(), "PODINIT_TEST_EXPECT=$PWD/saved").status == 0);
}

TEST_CASE("a check has a shell only if it asks for one, and keeps a comma that is in quotes") {
  const std::string app = script("app", "trap 'echo 1,2 >saved; exit 0' TERM" + then_idle);
  const auto checked = [&](const std::string& check) {
    return shipped(app, shell_quote("PODINIT_TEST_EXPECT=" + check));
  };
  CHECK_HAS(checked(R"(exec:sh -c "cat saved | grep -qx 1,2")").output, "a check passed after the stop");
  CHECK(checked(R"(exec:sh -c "cat saved | grep -qx 1,3")").status == 1);
  CHECK_HAS(checked("exec:test $(cat saved) = '1,2'").output, "a check failed after the stop");
  const Outcome split = run_as_init(by_engine(app, "'PODINIT_TEST_EXPECT=exec:grep -qx 1,2 saved'"));
  CHECK(split.status == 125);
  CHECK_HAS(split.output, "target 2 of its comma-separated list is bad");
}

TEST_CASE("no script is reached past, whatever podinit's variables say, and those are left for the image") {
  const Outcome outcome = shipped(sh("env >variables; trap 'exit 0' TERM; (: >ready; exec sleep 999); :"),
                                  briefly + " PODINIT_HEAD_START=0 PODINIT_GRACE=100ms TINI_KILL_PROCESS_GROUP=1");
  check_fails(outcome, "sh cannot run its trap for SIGTERM while (sleep|sh) runs", "");
  CHECK_HAS(read_file("variables"), "PODINIT_GRACE=100ms");
  CHECK_LACKS(read_file("variables"), "PODINIT_TEST_");
}

TEST_CASE("what is left at the command's end is killed, which is a fault if it has a handler") {
  check_fails(shipped(sh("trap 'exit 0' TERM; " + saving_app() + " & wait")),
              "app was still running when PID 1 ended, and the kernel then kills it", "pass the signal on and wait");
  must("test ! -e saved");
  CHECK(shipped(sh("trap 'exit 0' TERM; sleep 999 & :" + then_idle)).status == 0);
}

TEST_CASE("a command that raises the signal again is unsure even with its work saved, since a PID 1 outlives that") {
  const Outcome outcome =
      shipped(sh("trap ': >saved; trap - TERM; kill $$' TERM" + then_idle), "PODINIT_TEST_EXPECT=$PWD/saved");
  CHECK(outcome.status == 2);
  CHECK_HAS(outcome.output, "may then run until it is killed");
}

TEST_CASE("a command that is podinit runs the test itself, as PID 1 and with its own options") {
  const std::string crashing = sh(script("app", "trap 'exit 3' TERM" + then_idle) + "; :");
  check_fails(shipped("podinit -- " + crashing), "app failed in the stop by SIGTERM: it exits with 3", "handler");
  const Outcome outcome = shipped("podinit -r TERM:USR1 -- " + sh("echo parent $PPID; trap 'exit 0' USR1" + then_idle));
  CHECK(outcome.status == 0);
  CHECK_HAS(outcome.output, "parent 1\n");
  CHECK_HAS(shipped("podinit --exec -- " + saving_app()).output, "as the image is shipped");
}

TEST_CASE("the engine's own stop signal is dropped where the command has no handler for it") {
  Container container(by_engine(sh("trap 'exit 0' TERM" + then_idle), briefly + " PODINIT_TEST_STOP=request"));
  await_ready();
  CHECK(container.stop(SIGQUIT) == 1);
  CHECK_HAS(container.output(), "has no handler for SIGQUIT, and the kernel drops");
}

TEST_CASE("a test that is interrupted ends at its limit, though the command drops the signal") {
  Container container(by_engine(sh(":" + then_idle), briefly + " PODINIT_TEST_STOP=1h"));
  await_ready();
  CHECK(container.stop() == 1);
  CHECK_HAS(container.output(), "ended the run before the stop was due");
}
