// The order of a stop: a process that handles the signal gets the chance to stop what it started.
#include "process/scene.h"

using namespace support;

TEST_SUITE_BEGIN("parents first");

TEST_CASE("the command is signalled at once, and its child when it has ended") {
  Container container = start(no_timers + sh("actor app child 0 & exec actor app main gate"), 2);
  container.send(SIGTERM);
  container.await(got("main", SIGTERM));
  check_not_signalled(container, "app", "child");
  open_gate();
  CHECK(container.finish() == 0);
  check_saved(container, "main");
  check_saved(container, "child");
  CHECK_LACKS(container.output(), "head start");
}

TEST_CASE("an app keeps the proxy that it saves through") {
  const std::string entry = "actor app proxy 0 & exec actor app app";
  for (const std::string& command : {sh(entry), bash(entry), sh(sh(entry) + "; echo done")}) {
    CAPTURE(command);
    Container container = start(no_timers + command, 2);
    container.stop();
    CHECK_ORDER(container.output(), "app saved", got("proxy", SIGTERM));
    check_saved(container, "proxy");
  }
}

TEST_CASE("each generation is signalled when the one before has ended") {
  const std::string middle = "actor app third 0 & exec actor app second 100";
  Container container = start(no_timers + sh(sh(middle) + " & exec actor app first 100"), 3);
  CHECK(container.stop() == 0);
  CHECK_ORDER(container.output(), "first saved", got("second", SIGTERM));
  CHECK_ORDER(container.output(), "second saved", got("third", SIGTERM));
  for (const char* name : {"first", "second", "third"}) check_saved(container, name);
}

TEST_CASE("a worker with no handler is left to its master") {
  for (const std::string command : {"actor master pool", "sh -c 'actor master pool; echo done'"}) {
    Container container = start(no_timers + command);
    container.stop();
    CHECK_HAS(container.output(), "pool job finished");
  }
}

TEST_CASE("wrappers with no handler hold nobody back, in whatever group") {
  for (const std::string wrapper : {"", "setsid -w ", "setsid -w setsid -w setsid -w ", "flock lock "}) {
    CAPTURE(wrapper);
    Container container = start(no_timers + sh(wrapper + sh("actor once app 50; :") + "; :"));
    CHECK(container.stop() == 143);
    check_only_saved(container, "app");
  }
}

TEST_CASE("a member of the group that was an orphan before the request is a bystander") {
  Container container = start(no_timers + sh("(actor app orphan 0 &); exec actor app main gate"), 2);
  container.send(SIGTERM);
  container.await(got("main", SIGTERM));
  check_not_signalled_later(container, "app", "orphan");
  open_gate();
  CHECK(container.finish() == 0);
  check_saved(container, "orphan");
}

TEST_CASE("a command that ignores SIGTERM keeps its daemon for as long as it runs") {
  Container container = start(sh("setsid -f actor app daemon 0; trap '' TERM; echo ready; read line; exit 7"), 2);
  container.send(SIGTERM);
  check_not_signalled_later(container, "app", "daemon");
  container.type("\n");
  CHECK(container.finish() == 7);
  check_saved(container, "daemon");
}

TEST_CASE("the child of a command that ignores SIGTERM is left to it") {
  for (const std::string wrapper : {"", "setsid "}) {
    Container container =
        start("--drain 50ms " + sh("trap '' TERM; " + wrapper + "actor app app 0 & read line; exit 7"));
    container.send(SIGTERM);
    check_not_signalled_later(container, "app", "app");
    container.type("\n");
    CHECK(container.finish() == 7);
  }
}

TEST_CASE("the child of a parent that ignores SIGTERM waits until the command has ended, and that parent is killed") {
  const std::string helper = sh("trap '' TERM; actor app child 0; :");
  Container container = start("--drain 100ms " + sh(helper + " & exec actor app main gate"), 2);
  container.send(SIGTERM);
  check_not_signalled_later(container, "app", "child");
  CHECK_LACKS(container.output(), "killing");
  open_gate();
  CHECK(container.finish() == 0);
  CHECK_ORDER(container.output(), "killing pid", got("child", SIGTERM));
  check_saved(container, "child");
}

TEST_CASE("a parent that ignores SIGTERM only once it has had it keeps its head start") {
  const std::string script = "actor app child 0 & trap 'trap \"\" TERM; echo stopping; read line; exit 7' TERM";
  Container container = start(no_timers + sh(script + "; echo ready; wait"), 2);
  container.send(SIGTERM);
  container.await("stopping");
  check_not_signalled(container, "app", "child");
  container.type("\n");
  CHECK(container.finish() == 7);
  check_saved(container, "child");
}

TEST_CASE("a further request goes to the command alone") {
  Container container = start(no_timers + sh("actor listen child & exec actor listen main"), 2);
  for (int request = 1; request <= 3; ++request) {
    container.send(SIGTERM);
    container.await(got("main", SIGTERM), request);
  }
  check_not_signalled(container, "listen", "child");
}

TEST_CASE("a further request spares an app that is saving behind a wrapper that has ended") {
  Container container = start(no_timers + sh("actor once app gate; echo done"));
  container.send(SIGTERM);
  container.await(got("app", SIGTERM));
  container.send(SIGTERM);
  settle(container, "once", "app");
  open_gate();
  CHECK(container.finish() == 143);
  check_saved(container, "app");
}

TEST_CASE("signals that are no request go their usual way during a stop") {
  Container container = start(no_timers + sh("actor listen child & exec actor listen main"), 2);
  container.send(SIGTERM);
  container.await(got("main", SIGTERM));
  container.send(SIGHUP);
  container.send(SIGWINCH);
  container.await(got("main", SIGHUP));
  container.await(got("child", SIGWINCH));
  check_not_signalled(container, "listen", "child");
  CHECK_LACKS(container.output(), got("child", SIGHUP));
}

TEST_CASE("SIGCONT goes to a process that is suspended, and to no other") {
  Container container = start(no_timers + sh("actor app running 100 & actor app suspended 100 & wait"), 2);
  const pid_t suspended = await_process(container, "actor app suspended");
  kill(suspended, SIGSTOP);
  await_state(suspended, 'T');
  CHECK(container.stop() == 143);
  check_saved(container, "running");
  check_saved(container, "suspended");
  CHECK_LACKS(container.output(), got("running", SIGCONT));
}

TEST_CASE("with no /proc, SIGCONT follows the request to all") {
  Container container("podinit " + sh("actor listen member & exec actor listen main"), {}, hide_proc);
  container.await("ready", 2);
  container.send(SIGTERM);
  for (const char* name : {"main", "member"}) container.await(got(name, SIGCONT));
}

TEST_CASE("a suspended job is resumed before its parent ends, so that the kernel sends it no SIGHUP") {
  for (const std::string parent : {"sleep 100", "actor app main 50"}) {
    CAPTURE(parent);
    Container container =
        start(no_timers + bash("set -m; actor app job 50 & exec " + parent), parent == "sleep 100" ? 1 : 2);
    await_process(container, parent);
    const pid_t job = await_process(container, "actor app job");
    kill(job, SIGSTOP);
    await_state(job, 'T');
    container.stop();
    check_saved(container, "job");
    CHECK_LACKS(container.output(), got("job", SIGHUP));
  }
}

TEST_CASE("an app behind another init that has a stop delay gets one SIGTERM") {
  must("cp $TEST_TOOLS/podinit tini");
  for (const std::string command :
       {"bash --norc -ic 'actor once app'", "sh -c 'actor once app; :'", "actor once app"}) {
    for (const bool terminal : {false, true}) {
      INFO(command, ", terminal: ", terminal);
      Container container = start(no_timers + ("./tini --stop-delay 100ms -- " + command), 1, {.terminal = terminal});
      const Stopwatch watch;
      container.send(SIGTERM);
      container.await(got("app", SIGTERM));
      CHECK(watch.seconds() >= 0.1);
      container.finish();
      check_saved(container, "app");
    }
  }
}

TEST_CASE("a pool behind dumb-init finishes its job, as dumb-init's variable asks") {
  Container container("env DUMB_INIT_SETSID=0 podinit -- dumb-init -- actor master pool");
  container.await("ready");
  CHECK(container.stop() == 0);
  CHECK_HAS(container.output(), "pool job finished");
}

TEST_CASE("another init's variables reach the command, unless podinit runs under that init's name") {
  const auto seen_under = [](const std::string& name) {
    must("ln -s $TEST_TOOLS/podinit " + name);
    return run_as_init("./" + name + " " + sh("echo $TINI_SUBREAPER$TINI_KILL_PROCESS_GROUP/$DUMB_INIT_SETSID"),
                       "export TINI_SUBREAPER=1 TINI_KILL_PROCESS_GROUP=1 DUMB_INIT_SETSID=1")
        .output;
  };
  for (const char* name : {"podinit", "docker-init", "catatonit"}) CHECK(seen_under(name) == "11/1\n");
  for (const char* name : {"tini", "tini-static"}) CHECK(seen_under(name) == "/1\n");
  CHECK(seen_under("dumb-init") == "11/\n");
}
