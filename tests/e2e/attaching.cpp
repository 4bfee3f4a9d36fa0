// A hold's prompt, reached by kubectl attach and docker attach alone.
#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

const std::string prompt = "podinit> ";

// What is typed before the client has connected may be lost, so press Enter as a person would.
Child attach(const std::string& command, const std::string& expected) {
  Child terminal("exec " + command, {.terminal = true});
  eventually("the container answers", [&] {
    REQUIRE_MESSAGE(terminal.alive(), terminal.output());
    if (has(terminal.output(), expected)) return true;
    terminal.type("\r");
    return false;
  });
  return terminal;
}

void suspend_and_end_a_job(Child& terminal) {
  terminal.type("sh -c 'echo job $((6 * 7)); exec sleep 100'\r");
  terminal.await("job 42");
  terminal.type("\x1a");
  terminal.await("Stopped");
  terminal.type("kill -9 %1; fg; echo gone $((6 * 7))\r");
  terminal.await("gone 42");
}

// Both containers fail until the file that $DATABASE names exists.
void repair_over_two_visits(const std::string& command, const std::function<void(Child&)>& detach) {
  Child first = attach(command, prompt);
  first.type("status\r");
  first.await("failed with status 1");
  first.type("shell\r");
  first.await("/config # ");
  suspend_and_end_a_job(first);
  first.type("note=$DATABASE; echo noted $((6 * 7))\r");
  first.await("noted 42");
  detach(first);

  Child second = attach(command, "/config # ");
  second.type("echo mended $note >$DATABASE.conf; exit\r");
  second.await(prompt);
  second.type("retry\r");
  second.await("mended orders");
  second.finish();
}

}  // namespace

TEST_CASE("kubectl attach alone repairs a held init container, with job control and across a lost connection") {
  const Pod pod("hold-init");
  pod.await_log("setup", "kubectl attach -it hold-init -n default -c setup");
  repair_over_two_visits(pod.command("attach -it", "-c setup"), [](Child& terminal) { terminal.stop(SIGKILL); });
  CHECK(pod.wait("setup") == 0);
  pod.await_ready();
}

TEST_CASE("docker attach alone repairs a held container, with job control and across a detach") {
  const Box box(docker(), R"(-it -w /config -e PODINIT_HOLD=failure -e DATABASE=orders example-app:1 \
                             sh -c 'cat "$DATABASE.conf"')");
  box.await_log("docker attach");
  repair_over_two_visits(box.command("attach"), [](Child& terminal) {
    terminal.type("\x10\x11");
    terminal.finish();
  });
  CHECK(box.wait() == 0);
}

TEST_CASE("the docker line in a hold's announcement works as it is printed") {
  const Box box(docker(), "-e PODINIT_HOLD=failure example-app:1 sh -c 'echo evidence >/tmp/left; exit 4'");
  box.await_log("lets a pod go on");
  Child shell("exec " + must(box.command("logs", "2>&1 | grep -o 'docker exec.*'")), {.terminal = true});
  shell.await("# ");
  shell.type("cat /tmp/left; exit\r");
  CHECK(shell.finish() == 0);
  CHECK_HAS(shell.output(), "evidence");
  must(box.command("exec", "/podinit ctl continue"));
  CHECK(box.wait() == 4);
}
