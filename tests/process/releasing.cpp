// ctl hold, and what someone needs who has come to release a container that is stuck.
#include "process/hold.h"

using namespace support;

TEST_SUITE_BEGIN("releasing");

TEST_CASE("exit is refused while the command runs, with advice that works") {
  Container container = start("--control " + sh("echo ready; until false; do sleep 1000; done"));
  const Outcome refused = ctl(container, "exit 0");
  CHECK(refused.status == 1);
  CHECK_HAS(refused.output, "run podinit ctl hold first");
  CHECK(container.exec("podinit ctl hold && podinit ctl hold && podinit ctl exit 0").status == 0);
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "held open: ctl hold has stopped sh (status 143)");
}

TEST_CASE("the hold begins only when the work is saved, and spares exec sessions") {
  Container container = start("--control --drain 10ms " + sh("actor app app gate; exit"));
  Child session = container.enter("exec actor listen session");
  session.await("ready");
  Child asker = container.enter("exec podinit ctl hold");
  container.await(got("app", SIGTERM));
  watch_for_a_while();
  CHECK(state_of(container) == "stopping");
  CHECK(asker.alive());
  open_gate();
  CHECK(asker.finish() == 0);
  check_saved(container, "app");
  CHECK(state_of(container) == "held");
  CHECK(session.output() == "session ready\n");
}

TEST_CASE("a command that exits 0 on the signal has not done its job, so the hold's end is no success") {
  Container container = start("--control " + sh("trap 'exit 0' TERM; echo ready; sleep 1000 & wait"));
  CHECK(ctl(container, "hold").status == 0);
  ctl(container, "continue");
  CHECK(container.finish() == 143);
}

TEST_CASE("retry follows a hold, in the command's directory and by its stop signal") {
  Container container = start("--control --stop-signal USR1 " +
                              sh("trap 'echo asked; exit' USR1; echo ready in $PWD; sleep 1000 & wait"));
  CHECK(container.exec("podinit ctl hold && podinit ctl retry").status == 0);
  container.await("/work\n", 2);
  CHECK(container.count("asked") == 1);
  CHECK(state_of(container) == "running");
}

TEST_CASE("a real request during that stop ends the container, with no hold") {
  Container container = start("--control actor app app gate");
  Child asker = container.enter("exec podinit ctl hold");
  container.await(got("app", SIGTERM));
  container.send(SIGTERM);
  settle(container);
  open_gate();
  CHECK(container.finish() == 0);
  CHECK_LACKS(container.output(), held);
}

TEST_CASE("hold gives up a wait for a dependency") {
  Container container("podinit --control --wait-for /absent echo ran");
  container.await_success("podinit ctl hold");
  ctl(container, "exit 0");
  CHECK(container.finish() == 0);
  CHECK_LACKS(container.output(), "ran\n");
}

TEST_CASE("run says how a command ended that says nothing itself") {
  const Container container = start_held("--hold before " + sh("[ -e crash ] && kill -KILL $$; exit 3"));
  const Outcome failed = ctl(container, "run");
  CHECK(failed.status == 3);
  CHECK(failed.output == "podinit: sh exited with status 3\n");
  must("touch crash");
  const Outcome killed = ctl(container, "run");
  CHECK(killed.status == 137);
  CHECK_HAS(killed.output, "sh ended with status 137: it died of SIGKILL\n");
}

TEST_CASE("a shell finds podinit, wherever that lies and whatever its name is") {
  for (const std::string name : {"podinit", "docker-init"}) {
    Container container("env PATH=/usr/bin:/bin $PWD/" + name + " --hold before true", {},
                        "mount -t tmpfs -o noexec none /dev/shm; cp $TEST_TOOLS/podinit " + name);
    container.await(held);
    CHECK_HAS(container.exec("$PWD/" + name + " ctl shell -c 'podinit ctl status'").output, "state:      held");
  }
}
