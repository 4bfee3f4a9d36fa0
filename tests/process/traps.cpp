// Scripts that trap the stop signal, and what their traps start.
#include "process/scene.h"

using namespace support;

namespace {

constexpr std::initializer_list<const char*> shells = {"dash -c ", "bash -c ", "busybox sh -c "};

// Waits until the script has started that many sleeps.
Container start_asleep(const std::string& arguments, std::size_t sleeps = 1) {
  Container container = start(arguments, 0);
  container.await_true("it sleeps", [&] { return find_processes(container, "/bin/sleep 1000").size() == sleeps; });
  return container;
}

}  // namespace

TEST_SUITE_BEGIN("traps");

TEST_CASE("an app whose script forwards SIGTERM gets only that one") {
  for (const std::string shell : shells) {
    for (const std::string trap : {"kill $!; wait", "kill $!; exit"}) {
      INFO(shell, trap);
      const std::string script = "actor once app 200 & trap '" + trap + "' TERM; echo ready; wait";
      Container container = start(no_timers + shell + shell_quote(script), 2);
      container.stop();
      check_saved(container, "app");
    }
  }
}

TEST_CASE("an app whose handler went with its parent's SIGTERM gets no second one when the head start ends") {
  const std::string script = "actor once app gate & trap 'kill $!; wait' TERM; echo ready; wait";
  Container container = start("--head-start 500ms " + sh("actor app witness 0 & " + script), 3);
  container.send(SIGTERM);
  container.await("witness saved");
  await_scans(container);
  open_gate();
  container.finish();
  check_saved(container, "app");
}

TEST_CASE("a trap finds its server alive") {
  for (const std::string shell : shells) {
    CAPTURE(shell);
    const std::string trap = "trap 'sleep 0.2; kill -USR1 $!; kill -QUIT $!; wait; exit 7' TERM";
    Container container =
        start(no_timers + shell + shell_quote("actor app server 0 & " + trap + "; echo ready; wait"), 2);
    CHECK(container.stop() == 7);
    CHECK_HAS(container.output(), got("server", SIGQUIT));
    CHECK_LACKS(container.output(), got("server", SIGTERM));
  }
}

TEST_CASE("a trap that sends nginx SIGQUIT gets a graceful shutdown") {
  write_file("nginx.conf", "user root; pid nginx.pid; error_log stderr notice; events {}");
  const std::string script =
      "trap 'sleep 0.2; kill -QUIT $!; wait $!; exit $?' TERM; nginx -e stderr -p $PWD -c nginx.conf -g 'daemon off;' "
      "& "
      "wait";
  Container container = start(no_timers + sh(script), 0);
  container.await("start worker process ");
  CHECK(container.stop() == 0);
  CHECK_HAS(container.output(), "gracefully shutting down");
  CHECK_LACKS(container.output(), "SIGTERM");
}

TEST_CASE("a loop with a trap stops at once, with its idler in a pipeline or a substitution too") {
  for (const std::string shell : shells) {
    for (const std::string body : {"/bin/sleep 1000", "x=$(/bin/sleep 1000)", "/bin/sleep 1000 | cat"}) {
      INFO(shell, body);
      const std::string script = "trap 'exit 0' TERM; while :; do " + body + "; done";
      Container container = start_asleep(no_timers + shell + shell_quote(script));
      CHECK(container.stop() == 0);
      CHECK_LACKS(container.output(), "podinit");
    }
  }
}

TEST_CASE("a second script that a trap is stuck behind is signalled when the head start ends, if it only idles") {
  std::vector<Container> containers;
  for (const std::string shell : shells) {
    for (const std::string body : {"(/bin/sleep 1000; :)", "sh -c '/bin/sleep 1000; :'"}) {
      containers.push_back(start_asleep(shell + shell_quote("trap 'exit 0' TERM; while :; do " + body + "; done")));
    }
  }
  for (const Container& container : containers) container.send(SIGTERM);
  for (Container& container : containers) {
    CHECK(container.finish() == 0);
    CHECK_HAS(container.output(), "the head start of 5s has ended");
  }
}

TEST_CASE("a script with short sleeps is a job, and may finish behind a trap") {
  write_file("backup", "set -e; echo ready; until [ -e go ]; do sleep 0.01; done; echo finished");
  Container container = start(sh("trap 'stop=1' TERM; until [ $stop ]; do sh backup; done"));
  container.send(SIGTERM);
  container.await("still stopping");
  watch_for_a_while(2000);  // past the head start
  open_gate();
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "finished");
}

TEST_CASE("a long sleep that is cut short gets one line if its script goes on") {
  for (const std::string shell : shells) {
    CAPTURE(shell);
    Container container = start_asleep(shell + shell_quote("trap 'stop=1' TERM; /bin/sleep 1000; read line; exit 7"));
    container.send(SIGTERM);
    container.await("cut a sleep short");
    await_scans(container);
    container.type("\n");
    CHECK(container.finish() == 7);
    CHECK(container.count("cut a sleep short") == 1);
  }
}

TEST_CASE("a loop with a trap stops at once behind a wrapper, and from a file") {
  write_file("loop", "#!/bin/bash\ntrap 'echo bye; exit 0' TERM; while :; do /bin/sleep 1000; done\n", 0755);
  for (const std::string command : {"./loop", "sh -c './loop; :'", "setsid -w ./loop", "--signal-to auto ./loop"}) {
    CAPTURE(command);
    Container container = start_asleep(no_timers + command);
    container.stop();
    CHECK_HAS(container.output(), "bye");
  }
}

TEST_CASE("a background job with no handler is left to the script's trap") {
  for (const std::string shell : shells) {
    CAPTURE(shell);
    const std::string script = "trap 'echo trapped; read line; exit 7' TERM; /bin/sleep 1000 & /bin/sleep 1000";
    Container container = start_asleep(no_timers + shell + shell_quote(script), 2);
    container.send(SIGTERM);
    container.await("trapped");
    watch_for_a_while(200);  // past podinit's wait for a process to settle
    CHECK(find_processes(container, "/bin/sleep 1000").size() == 1);
    container.type("\n");
    CHECK(container.finish() == 7);
  }
}

TEST_CASE("a foreground app that keeps a trap from running is signalled when the head start ends") {
  for (const std::string shell : shells) {
    CAPTURE(shell);
    Container container =
        start("--head-start 300ms " + shell + shell_quote("trap 'echo bye' TERM; actor once app 50; :"));
    const Stopwatch watch;
    container.send(SIGTERM);
    container.await(got("app", SIGTERM));
    CHECK(watch.seconds() >= 0.3);
    CHECK(container.finish() == 0);
    check_saved(container, "app");
    CHECK_ORDER(container.output(), "app saved", "bye");
  }
}

TEST_CASE("under child, a trap that only sets a flag lets the foreground job finish") {
  const std::string script =
      "trap 'stop=1' TERM; until [ $stop ]; do sh -c 'echo ready; read line; echo finished'; done";
  Container container = start("--signal-to child --head-start 50ms " + sh(script));
  container.send(SIGTERM);
  watch_for_a_while();  // past the head start
  container.type("\n");
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "finished");
}

TEST_CASE("what a trap runs is not signalled while the script lives, whatever time has passed") {
  const std::string script = "trap 'actor app flush gate; exit 7' TERM; /bin/sleep 1000 & wait";
  Container container = start_asleep("--head-start 100ms --drain 50ms " + sh(script));
  container.send(SIGTERM);
  container.await("flush ready");
  check_not_signalled_later(container, "app", "flush");
}

TEST_CASE("under -g, the app of a script that is busy at the request gets one SIGTERM") {
  Container container = start("-g " + sh("trap exit TERM; actor once app & echo ready; while :; do :; done"), 2);
  container.stop();
  check_saved(container, "app");
}

TEST_CASE("a flush that a trap leaves behind finishes, in every mode") {
  write_file("flush", "#!/bin/sh\nsleep 0.3 && echo flushed\n", 0755);
  for (const std::string mode : {"-c ", "", "--signal-to auto ", "-g "}) {
    CAPTURE(mode);
    Container container = start_asleep(no_timers + mode + sh("trap './flush & exit 0' TERM; /bin/sleep 1000 & wait"));
    CHECK(container.stop() == 0);
    CHECK(container.output() == "flushed\n");
  }
}

TEST_CASE("an orphan that a trap leaves is signalled --drain after its start, and its child after that one's end") {
  write_file("flush", "#!/bin/sh\nactor app below 0 & exec actor app orphan 0\n", 0755);
  Container container =
      start_asleep("--head-start 1h --drain 700ms " + sh("trap './flush & exit 0' TERM; /bin/sleep 1000 & wait"));
  const Stopwatch watch;
  container.send(SIGTERM);
  container.await(got("orphan", SIGTERM));
  CHECK(watch.seconds() >= 0.7);
  CHECK(container.finish() == 0);
  CHECK_ORDER(container.output(), "orphan saved", got("below", SIGTERM));
  check_saved(container, "below");
}
