// The main job: podinit as an image's ENTRYPOINT, under docker, podman and the kubelet.
#include <vector>

#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

const std::string shell_loop = " sh -c 'echo looping; while true; do exec sleep 100; done'";

struct Loop {
  std::string script;
  int status;
};

// A stop that waited for the long sleep would use up the grace period, and one that waited for the head start would
// say so in the log.
std::vector<Loop> loops() {
  std::vector<Loop> all;
  for (const std::string seconds : {"2", "1000"}) {
    const std::string loop = "echo looping; while :; do sleep " + seconds + "; done";
    all.push_back({loop, 143});
    all.push_back({"trap 'exit 0' TERM; " + loop, 0});
  }
  return all;
}

}  // namespace

TEST_CASE("a shell loop with no init uses up the grace period, and is killed") {
  const Box box(podman(), "busybox:1.35" + shell_loop);
  box.await_log("looping");
  must(box.command("stop -t 1"));
  CHECK(box.wait() == 137);
}

TEST_CASE("a shell loop under podinit stops on SIGTERM, with nothing added to its log") {
  const Box box(each_engine(), "example-app:1" + shell_loop);
  box.await_log("looping");
  CHECK(box.stop() == 143);
  CHECK(box.logs() == "looping\n");
}

TEST_CASE("a loop around a foreground sleep stops at once, with and without a trap") {
  const std::string engine = each_engine();
  for (const Loop& loop : loops()) {
    CAPTURE(loop.script);
    const Box box(engine, "example-app:1 sh -c " + shell_quote(loop.script));
    box.await_log("looping");
    CHECK(box.stop() == loop.status);
    CHECK_LACKS(box.logs(), "podinit");
  }
}

TEST_CASE("such a loop stops at once when its pod is deleted, as a container and as an init container") {
  int made = 0;
  for (const bool init_container : {false, true}) {
    for (const Loop& loop : loops()) {
      INFO(loop.script, ", init container: ", init_container);
      const std::string name = "loop" + std::to_string(++made);
      const std::string spec =
          R"({"initContainers": [{"name": "init", "image": "example-app:1", "args": ["sh", "-c", ")" + loop.script +
          R"("]}]})";
      const Pod pod =
          init_container ? Pod(name, "true", spec) : Pod(name, "exec /podinit -- sh -c " + shell_quote(loop.script));
      const std::string container = init_container ? "init" : name;
      pod.await_log(container, "looping");
      Child log("exec " + pod.command("logs -f", "-c " + container));
      log.await("looping");
      CHECK(pod.remove(container) == loop.status);
      log.finish();
      CHECK_LACKS(log.output(), "podinit");
    }
  }
}

TEST_CASE("the example image's app saves its work behind the wrapper shell") {
  const Box box(each_engine(), "example-app:1");
  box.await_log("app: ready");
  CHECK(box.stop() == 143);
  CHECK(occurrences(box.logs(), "app: saving") == 1);
  CHECK_HAS(box.logs(), "app: saved");
}

TEST_CASE("a stop saves the work under any uid, with no capability and a read-only root") {
  const Box box(podman(), "--user 12345 --cap-drop all --read-only --security-opt no-new-privileges example-app:1");
  box.await_log("app: ready");
  CHECK(box.stop() == 143);
  CHECK_HAS(box.logs(), "app: saved");
}

TEST_CASE("a process that came in by exec is signalled, and gets its time") {
  const Box box(each_engine(), "example-app:1" + shell_loop);
  Child session(box.command("exec", "/app"));
  session.await("app: ready");
  CHECK(box.stop() == 143);
  session.await("app: saved");
}

TEST_CASE("an app behind a script in an exec session with a terminal saves too") {
  const Box box(each_engine(), "example-app:1" + shell_loop);
  Child session(box.command("exec -t", "sh -c '/app; echo done'"), {.terminal = true});
  session.await("app: ready");
  CHECK(box.stop() == 143);
  session.await("app: saved");
}

TEST_CASE("an interactive shell on a terminal ends on a stop") {
  const Box box(podman(), "-it example-app:1 sh -i");
  box.await_log("# ");
  CHECK(box.stop() == 129);
}

TEST_CASE("a shell has job control under run -it") {
  Child terminal(each_engine() + " run --rm -it example-app:1 sh", {.terminal = true});
  terminal.await("# ");
  terminal.type("sh -c 'echo job $((6 * 7)); exec sleep 100'\n");
  terminal.await("job 42");
  terminal.type("\x1a");
  terminal.await("Stopped");
  terminal.type("kill -9 %1; wait; exit 7\nexit 7\n");
  CHECK(terminal.finish() == 7);
}

TEST_CASE("stdin, stdout and the exit status pass through the engine") {
  const Outcome outcome = run("echo hello | " + podman() + " run --rm -i example-app:1 sh -c 'cat; exit 42'");
  CHECK(outcome.status == 42);
  CHECK(outcome.output == "hello\n");
}

TEST_CASE("a bad value in the container's environment is refused by name, and nothing runs") {
  const Outcome outcome = run(podman() + " run --rm -e PODINIT_GRACE=soon example-app:1");
  CHECK(outcome.status == 125);
  CHECK_HAS(outcome.output, "PODINIT_GRACE");
  CHECK_LACKS(outcome.output, "app: ready");
}
