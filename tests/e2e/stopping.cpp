// The main job: podinit as an image's ENTRYPOINT, under docker and podman.
#include "e2e/engines.h"

using namespace support;
using namespace e2e;

namespace {

const std::string shell_loop = " sh -c 'echo looping; while true; do exec sleep 100; done'";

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

TEST_CASE("a process that came in by exec is told to stop, and gets its time") {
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
