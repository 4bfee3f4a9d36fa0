// The head start: how long it is, what its end brings, and the settings that change the order of a stop.
#include "process/outcomes.h"

using namespace support;

namespace {

// A command that handles SIGTERM, and neither ends nor passes it on.
std::string parent_and_child() { return sh("actor app child 0 & exec actor listen main"); }

void check_child_signalled_after(Container& container, const Stopwatch& watch, double seconds) {
  container.await(got("child", SIGTERM));
  CHECK(watch.seconds() >= seconds);
  container.await("child saved");
}

}  // namespace

TEST_SUITE_BEGIN("head start");

TEST_CASE("when the head start ends, the whole group is signalled, and podinit says so once") {
  const std::string middle = sh("actor listen grandchild & exec actor listen other");
  Container container = start("--head-start 300ms " + sh(middle + " & actor app child 0 & exec actor listen main"), 4);
  const std::string parent = label_of(await_process(container, "actor listen main"));
  const Stopwatch watch;
  container.send(SIGTERM);
  check_child_signalled_after(container, watch, 0.3);
  container.await(got("grandchild", SIGTERM));
  container.await("PODINIT_HEAD_START");
  await_scans(container);
  for (const char* name : {"main", "other", "grandchild"}) settle(container, "listen", name);
  for (const char* name : {"main", "other", "grandchild"}) CHECK(container.count(got(name, SIGTERM)) == 1);
  CHECK(container.count("PODINIT_HEAD_START") == 1);
  CHECK_HAS(container.output(), "head start");
  CHECK_HAS(container.output(), parent);
}

TEST_CASE("a head start whose end signals nobody passes in silence") {
  Container container = start("--head-start 50ms actor app app");
  CHECK(container.stop() == 0);
  check_only_saved(container, "app");
}

TEST_CASE("the end of the head start spares a child in another group, which waits for its parent") {
  Container container = start("--head-start 50ms " + sh("setsid actor app child 0 & exec actor app main gate"), 2);
  container.send(SIGTERM);
  check_not_signalled_later(container, "app", "child");
  open_gate();
  CHECK(container.finish() == 0);
  check_saved(container, "child");
  CHECK_LACKS(container.output(), "head start");
}

TEST_CASE("the head start counts from the forwarded request") {
  Container container = start("--stop-delay 400ms --head-start 400ms " + parent_and_child(), 2);
  const Stopwatch watch;
  container.send(SIGTERM);
  check_child_signalled_after(container, watch, 0.8);
}

TEST_CASE("the default head start is 5 s, or half of --grace") {
  const std::string stuck = sh("trap 'echo bye' TERM; actor server child 0; :");
  Container graced = start("--grace 8s " + stuck);
  Container long_grace = start("--grace 1h " + stuck);
  Container plain = start(stuck);
  const Stopwatch watch;
  for (const Container* container : {&graced, &long_grace, &plain}) container->send(SIGTERM);
  check_child_signalled_after(graced, watch, 4);
  check_child_signalled_after(plain, watch, 5);
  check_child_signalled_after(long_grace, watch, 5);
  CHECK_HAS(graced.output(), "head start of 4s");
  CHECK(plain.finish() == 0);
}

TEST_CASE("the last call comes 2 s before the kill of --grace or --timeout, or half-way if that is later") {
  const Stopwatch since_launch;
  Container timed = start("--timeout 1500ms --drain 5s " + parent_and_child(), 2);
  Container brief = start("--grace 2s " + parent_and_child(), 2);
  Container graced = start("--grace 5s " + parent_and_child(), 2);
  Container uncalled = start("--grace 1s --head-start never " + parent_and_child(), 2);
  const Stopwatch watch;
  for (const Container* container : {&brief, &graced, &uncalled}) container->send(SIGTERM);
  check_child_signalled_after(brief, watch, 1);
  check_child_signalled_after(graced, watch, 3);
  check_child_signalled_after(timed, since_launch, 4.5);
  CHECK(uncalled.finish() == 128 + SIGKILL);
  CHECK_LACKS(uncalled.output(), got("child", SIGTERM));
}

TEST_CASE("PODINIT_HEAD_START sets the head start, and a bad value is refused") {
  Container container("env PODINIT_HEAD_START=0 podinit " + parent_and_child());
  container.await("ready", 2);
  container.send(SIGTERM);
  container.await("child saved");
  CHECK_LACKS(container.output(), "podinit");
  CHECK(output_of("env PODINIT_HEAD_START=1s podinit " + sh("echo \"<$PODINIT_HEAD_START>\"")) == "<>\n");
  check_options_refused("--head-start soon", {"--head-start", "soon"});
  check_options_refused("", {"PODINIT_HEAD_START"}, "export PODINIT_HEAD_START=-1");
}

TEST_CASE("under --head-start never, a child waits for its parent, and a loop still stops at once") {
  Container container =
      start("--head-start never --drain 50ms " + sh("actor app child 0 & exec actor app main gate"), 2);
  container.send(SIGTERM);
  check_not_signalled_later(container, "app", "child");
  open_gate();
  CHECK(container.finish() == 0);
  check_saved(container, "child");

  Container loop = start("--head-start never " + sh("trap 'exit 0' TERM; while :; do sleep 1000; done"), 0);
  await_process(loop, "sleep 1000");
  CHECK(loop.stop() == 0);
}

TEST_CASE("under auto, a stop goes as by default") {
  const std::string script = "trap : TERM; " + sh("actor app child 0 & exec actor server main 200") + "; :";
  Container container = start("--signal-to auto --grace 8s " + sh(script), 2);
  CHECK(container.stop() == 0);
  CHECK_HAS(container.output(), "cannot act on the signal");
  CHECK_ORDER(container.output(), "main saved", got("child", SIGTERM));
}

TEST_CASE("under child, nobody is signalled while its parent lives and handles the signal") {
  const std::string script = "trap 'exit 0' TERM; actor app job 0 & sleep 1000";
  Container container = start("--signal-to child --head-start 50ms " + sh(script));
  const pid_t foreground = await_process(container, "sleep 1000");
  container.send(SIGTERM);
  check_not_signalled_later(container, "app", "job");
  REQUIRE(find_processes(container, "sleep 1000").size() == 1);
  kill(foreground, SIGKILL);
  CHECK(container.finish() == 0);
  check_saved(container, "job");
}

TEST_CASE("under --head-start 0, -g or no /proc, each request goes to the whole group at once") {
  for (const auto& [options, first] :
       {std::pair{"--head-start 0 ", ""}, {"--head-start 1h -g ", ""}, {"--head-start 1h ", hide_proc}}) {
    const std::string command = std::string("podinit ") + options;
    CAPTURE(command);
    Container container((command + sh("actor listen child & exec actor listen main")), {}, first);
    container.await("ready", 2);
    for (int request = 1; request <= 2; ++request) {
      container.send(SIGTERM);
      for (const char* name : {"main", "child"}) container.await(got(name, SIGTERM), request);
    }
    settle(container, "listen", "child");
    CHECK(container.count(got("child", SIGTERM)) == 2);
    CHECK_LACKS(container.output(), "podinit");
  }
}
