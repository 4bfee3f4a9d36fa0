// The one notice of a slow stop, and its line in the termination log.
#include "process/scene.h"

using namespace support;

namespace {

const std::string notice =
    "podinit: still stopping after 5s: waiting for pid 2 (actor) [catches SIGTERM]; to end a stop that hangs, set "
    "--grace a little under the grace period\n";

Container start_slow_stop(const std::string& options) {
  Container container = start(options + " actor app app gate");
  container.send(SIGTERM);
  return container;
}

void await_noted(const std::string& log) {
  eventually("the notice is in " + log, [&] { return has(read_file(log), "still stopping"); });
}

}  // namespace

TEST_SUITE_BEGIN("slow stop");

TEST_CASE("the notice of a slow stop advises --grace, and survives the runtime's SIGKILL in the termination log") {
  Container loud = start_slow_stop("--termination-log loud");
  Container quiet = start_slow_stop("--termination-log quiet -q");
  for (const char* log : {"loud", "quiet"}) await_noted(log);
  for (Container* container : {&loud, &quiet}) CHECK(container->stop(SIGKILL) == 128 + SIGKILL);
  CHECK(loud.output() == "app ready\n" + got("app", SIGTERM) + "\n" + notice);
  CHECK_LACKS(quiet.output(), "podinit");
  for (const char* log : {"loud", "quiet"}) CHECK(read_file(log) == notice);
}

TEST_CASE("a clean end takes the notice back, and leaves what the app wrote before it, after it or over it") {
  write_file("before", "no line end");
  std::vector<Container> containers;
  for (const std::string log : {"none", "before", "after", "over"}) {
    containers.push_back(start_slow_stop("--termination-log " + log));
  }
  for (const char* log : {"none", "before", "after", "over"}) await_noted(log);
  must("seq 2000 >>after; echo mine >over");
  open_gate();
  for (Container& container : containers) CHECK(container.finish() == 0);
  CHECK(read_file("none") == "");
  CHECK(read_file("before") == "no line end");
  CHECK(read_file("after") == must("seq 2000"));
  CHECK(read_file("over") == "mine\n");
}

TEST_CASE("under --grace the notice has no advice, and stays beside the kill") {
  Container container = start_slow_stop("--termination-log log --grace 6s");
  CHECK(container.finish() == 128 + SIGKILL);
  CHECK_ORDER(read_file("log"), "[catches SIGTERM]\n", "time is up: killing pid 2");
}

TEST_CASE("the notice names three processes at most, and no daemon whose turn has not come") {
  const std::string children = "for n in 1 2 3 4; do actor listen child & done; ";
  Container container = start(sh(children + "setsid -f actor listen daemon; exec actor listen main"), 6);
  container.send(SIGTERM);
  container.await("(actor) [not signalled] and 2 more; to end");
  CHECK(container.count("pid ") == 3);
  CHECK_LACKS(container.output(), " -g");
}
