// A process that reads the output of others is stopped after them.
#include "process/scene.h"

using namespace support;

namespace {

// A writer that says what happens to it on the container's stdout, and has the pipe as its stderr.
std::string writer(const std::string& arguments) { return "actor app " + arguments + " 2>&1 >&3"; }

std::string with_writers(const std::string& script) { return sh("exec 3>&1; " + script); }

void check_last_line_logged(const std::string& arguments) {
  CAPTURE(arguments);
  Container container = start(arguments);
  container.stop();
  CHECK(read_file("log") == "app ready\napp got 15.\napp saved\n");
}

}  // namespace

TEST_SUITE_BEGIN("log filters");

TEST_CASE("an app in a pipeline saves, and its last line is in the log") {
  for (const std::string script : {"actor app app 200 | tee log", "actor app app 200 2>&1 | cat | tee log"}) {
    check_last_line_logged(no_timers + sh(script));
    check_last_line_logged(no_timers + bash(script));
  }
  check_last_line_logged(no_timers + sh("actor app app 200 | while read -r line; do echo $line; done | tee log"));
}

TEST_CASE("an app that logs through a process substitution saves, and its last line is in the log") {
  check_last_line_logged(no_timers + bash("exec actor app app 200 > >(tee log)"));
  check_last_line_logged(no_timers + bash("exec > >(tee log) 2>&1; actor app app 200; :"));
}

TEST_CASE("an app that logs through a named pipe saves, and its last line is in the log") {
  must("mkfifo pipe");
  check_last_line_logged(no_timers + sh("tee log <pipe & actor app app 200 >pipe; :"));
}

TEST_CASE("a log filter outlasts the head start, under every mode that has an order") {
  for (const std::string options :
       {"--head-start 50ms ", "--head-start 50ms -c ", "--head-start 50ms --signal-to auto "}) {
    check_last_line_logged(options + bash("exec actor app app > >(tee log)"));
    check_last_line_logged(options + sh("actor app app | tee log"));
  }
}

TEST_CASE("a log filter in the foreground of a script with a trap waits for its writer") {
  check_last_line_logged("--head-start 100ms " + sh("trap 'exit 0' TERM; actor app app 200 | tee log"));
}

TEST_CASE("a log filter that stays is signalled 100 ms after the last of its writers has ended") {
  const std::string writers = "{ " + writer("quick 0") + " & " + writer("slow gate") + " & wait; }";
  Container container = start(no_timers + with_writers(writers + " | actor app filter 0"), 3);
  container.send(SIGTERM);
  container.await("quick saved");
  check_not_signalled_later(container, "app", "filter");
  const Stopwatch watch;
  open_gate();
  container.await(got("filter", SIGTERM));
  CHECK(watch.seconds() >= 0.1);
  CHECK(container.finish() == 143);
  check_saved(container, "filter");
}

TEST_CASE("a cycle of pipes holds nobody back") {
  must("mkfifo there back");
  Container container =
      start(no_timers + sh("actor app one 0 <there 2>back & actor app two 0 2>there <back & wait"), 2);
  CHECK(container.stop() == 143);
  check_saved(container, "one");
  check_saved(container, "two");
}

TEST_CASE("a writer that ignores SIGTERM holds nobody back") {
  Container container = start(no_timers + sh(ignoring_sleeper + std::string(" | actor app filter 0")));
  await_process(container, "sleep 999");
  container.send(SIGTERM);
  container.await("filter saved");
  check_saved(container, "filter");
}

TEST_CASE("a pipeline that a trap starts is not cut short when its writer ends") {
  const std::string script = "trap 'echo dump | (cat; sleep 0.4 && echo uploaded); exit 7' TERM; sleep 1000 & wait";
  Container container = start(no_timers + sh(script), 0);
  await_process(container, "sleep 1000");
  CHECK(container.stop() == 7);
  CHECK(container.output() == "dump\nuploaded\n");
}

TEST_CASE("a pipeline whose writer ends by itself under a living parent is not cut short") {
  must("mkfifo gate");
  const std::string script =
      "cat gate | (echo ready; cat; sleep 0.4 && echo uploaded) & trap 'echo trapped; wait; exit 7' TERM; echo ready; "
      "wait";
  Container container = start(no_timers + sh(script), 2);
  await_process(container, "cat gate");
  container.send(SIGTERM);
  container.await("trapped");
  must("echo dump >gate");
  CHECK(container.finish() == 7);
  CHECK_ORDER(container.output(), "dump", "uploaded");
}

TEST_CASE("a leftover's log filter is signalled after it") {
  Container container = start("--drain never " + sh("actor app app 200 | tee log & read line; exit 3"));
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_HAS(read_file("log"), "app saved");
}
