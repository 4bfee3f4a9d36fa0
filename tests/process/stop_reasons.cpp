// What any stop tells of each process: its reason, and its failure.
#include "process/hold.h"
#include "process/outcomes.h"

using namespace support;

namespace {

// Behind a wrapper, which dies of SIGTERM.
std::string wrapped(const std::string& on_term) {
  write_file(
      "app",
      "#!/bin/sh\ntrap '" + on_term + "' TERM; rm -f idle; mkfifo idle; exec 3<>idle; echo ready; read -r line <&3\n",
      0755);
  return sh("./app; :");
}

}  // namespace

TEST_SUITE_BEGIN("reasons in a stop");

TEST_CASE("a process behind a wrapper that fails in a stop gets one warning, and a line in the termination log") {
  for (const auto& [on_term, words, status] :
       {std::tuple{"exit 3", "it exited with 3", 3}, {"kill -USR1 $$", "it died of SIGUSR1", 128 + SIGUSR1}}) {
    write_file("message", "");
    Container container = start("--termination-log message " + wrapped(on_term));
    const std::string line =
        "podinit: " + label_of(await_process(container, "/bin/sh ./app")) + " failed during the stop: " + words + "\n";
    CHECK(container.stop() == status);
    CHECK(container.output() == "ready\n" + line);
    CHECK(read_file("message") == line);
  }
}

TEST_CASE("an exit with 0 or 143, and the command's own failure, get no warning") {
  for (const char* on_term : {"exit 0", "exit 143", "trap - TERM; kill $$"}) {
    Container container = start("--termination-log message " + wrapped(on_term));
    CHECK(container.stop() == 143);
    CHECK(container.output() == "ready\n");
  }
  wrapped("exit 3");
  Container container = start("--termination-log message ./app");
  CHECK(container.stop() == 3);
  CHECK(container.output() + read_file("message") == "ready\n");
}

TEST_CASE("a grep that has found nothing in the log has not failed") {
  Container container = start(sh("actor app app 0 | tee /dev/stderr | grep ERROR; :"));
  await_process(container, "grep");
  CHECK(container.stop() == 143);
  CHECK_LACKS(container.output(), "podinit:");
}

TEST_CASE("an orphan that fails while no stop is under way gets no warning") {
  CHECK(output_of("podinit " +
                  sh("(sh -c 'exit 3' & echo $! >pid); while kill -0 $(cat pid); do :; done 2>/dev/null")) == "");
}

TEST_CASE("-v and ctl status give each process's reason in the same words") {
  Container container = start("-v --control " + sh("sh -c 'actor listen child & exec actor app app gate'; :"), 2);
  CHECK_LACKS(ctl(container, "status --json").output, "signalled");
  container.send(SIGTERM);
  container.await(got("app", SIGTERM));
  const std::string text = ctl(container, "status").output;
  const std::string json = ctl(container, "status --json").output;
  CHECK_HAS(text, "), signalled: its parent has ended; ");
  CHECK_HAS(text, "), no signal yet: its parent is trusted to stop it; ");
  CHECK_HAS(json, R"("signalled":true,"reason":"its parent has ended",)");
  CHECK_HAS(json, R"("signalled":false,"reason":"its parent is trusted to stop it",)");
  const std::string child = label_of(await_process(container, "actor listen"));
  container.await("no signal yet for " + child + ": its parent is trusted to stop it\n");
  CHECK(container.count("no signal yet for " + child) == 1);
}
