// Who is the work and who a bystander, and how long each may take.
#include "process/scene.h"

using namespace support;

TEST_SUITE_BEGIN("time limits");

TEST_CASE("by default the work outlasts the drain time wherever it is, and a slow stop names the signal sent") {
  std::vector<Container> wrapped;
  for (const std::string wrapper : {"timeout 100", "setsid -w"}) {
    wrapped.push_back(start(sh(wrapper + " actor app app gate; echo done")));
  }
  wrapped.push_back(start("--wait-all setsid -f actor app app gate"));
  await_adopted(wrapped.back(), "actor app");
  Container paused = start("--pause", 0);
  Child session = paused.enter("exec actor app session gate");
  session.await("ready");
  Container quit =
      start("--stop-signal QUIT --head-start never " + sh("actor app child 0 & exec actor app main gate"), 2);
  const std::string main = label_of(await_process(quit, "actor app main"));
  const std::string child = label_of(await_process(quit, "actor app child"));

  for (const Container& container : wrapped) container.send(SIGTERM);
  paused.send(SIGTERM);
  quit.send(SIGQUIT);
  quit.await("waiting for " + main + " [catches SIGQUIT], " + child + " [not signalled]");
  watch_for_a_while(2000);  // past the default --drain
  CHECK_LACKS(quit.output(), "SIGTERM");

  open_gate();
  for (Container& container : wrapped) {
    container.finish();
    CHECK_HAS(container.output(), "app saved");
  }
  CHECK(paused.finish() == 0);
  CHECK(session.finish() == 0);
  check_only_saved(session, "session");
}

TEST_CASE("a --drain that was given bounds the work outside the group") {
  for (const std::string wrapper : {"timeout 100", "setsid -w"}) {
    Container container = start("--drain 300ms " + sh(wrapper + " actor app app gate; echo done"));
    const Stopwatch watch;
    CHECK(container.stop() == 143);
    CHECK(watch.seconds() >= 0.3);
    CHECK_ORDER(container.output(), got("app", SIGTERM), "killing pid");
  }
}

TEST_CASE("under --drain never, clean-up that a trap has detached runs to its end") {
  write_file("backup", "#!/bin/sh\necho begun\nuntil [ -e go ]; do sleep 0.01; done\necho saved\n", 0755);
  Container container = start("--drain never " + sh("trap 'setsid -f ./backup; exit 0' TERM; echo ready; read line"));
  container.send(SIGTERM);
  container.await("begun");
  watch_for_a_while(500);
  open_gate();
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "saved");
  CHECK_LACKS(container.output(), "killing");
}

TEST_CASE("under --pause, --grace or a --drain that was given bounds an exec session") {
  for (const std::string limit : {"--grace", "--drain"}) {
    Container container = start("--pause " + limit + " 300ms", 0);
    Child session = container.enter("exec actor app session gate");
    session.await("ready");
    const Stopwatch watch;
    CHECK(container.stop() == 0);
    CHECK(watch.seconds() >= 0.3);
    CHECK(session.finish() == 128 + SIGKILL);
  }
}

TEST_CASE("under --pause and --wait-all too, parents are signalled first") {
  const std::string work = sh("actor app child 0 & exec actor app parent");
  Container paused = start(no_timers + std::string("--pause"), 0);
  Child session = paused.enter("exec " + work);
  session.await("ready", 2);
  CHECK(paused.stop() == 0);
  CHECK_ORDER(session.output(), "parent saved", got("child", SIGTERM));

  Container waiting = start(no_timers + ("--wait-all setsid -f " + work), 2);
  await_adopted(waiting, "actor app parent");
  CHECK(waiting.stop() == 0);
  CHECK_ORDER(waiting.output(), "parent saved", got("child", SIGTERM));
}

TEST_CASE("a loop that ignores SIGTERM is killed after --drain, with whatever it keeps starting") {
  for (const std::string body : {"actor app app 0", "sleep 0.01", "setsid -w actor app app 0"}) {
    CAPTURE(body);
    const std::string script = "(trap '' TERM; echo ready; while :; do " + body + "; done) & wait";
    Container container = start("--head-start 1h --drain 300ms " + sh(script));
    const Stopwatch watch;
    CHECK(container.stop() == 143);
    CHECK(watch.seconds() >= 0.3);
    CHECK_HAS(container.output(), "killing pid");
  }
}

TEST_CASE("the PID 1 of an inner namespace counts as ignoring SIGTERM if it has no handler") {
  Container container = start("--head-start 200ms --drain 200ms " + sh("unshare -pf sleep 1000 & actor app app; :"));
  container.await_success("pgrep -x sleep");
  CHECK(container.stop() == 143);
  check_saved(container, "app");
  CHECK_HAS(container.output(), "(sleep): sleeping, ignores SIGTERM");
}

TEST_CASE("the PID 1 of an inner namespace saves if it has a handler") {
  Container container = start("--head-start 200ms --drain never " + sh("unshare -pf actor app inner & wait"));
  CHECK(container.stop() == 143);
  check_saved(container, "inner");
}

TEST_CASE("bystanders are not signalled while the command runs, even after the head start") {
  Container container = start("--head-start 50ms " + sh("setsid -f actor app daemon 0; exec actor app main gate"), 2);
  Child session = container.enter("exec actor app session 0");
  session.await("ready");
  container.send(SIGTERM);
  check_not_signalled_later(container, "app", "daemon");
  CHECK_LACKS(session.output(), "got");
  open_gate();
  CHECK(container.finish() == 0);
  check_saved(container, "daemon");
  check_saved(session, "session");
}

TEST_CASE("after a request a bystander that catches the signal has no limit, unless --drain was given") {
  const std::string script = sh("setsid -f actor app daemon gate; exec actor app main 0");
  Container bounded = start("--drain 300ms " + script, 2);
  CHECK(bounded.stop() == 0);
  CHECK_ORDER(bounded.output(), got("daemon", SIGTERM), "killing pid");

  Container plain = start(script, 2);
  plain.send(SIGTERM);
  plain.await("still stopping");
  watch_for_a_while(2000);  // past the default --drain
  open_gate();
  CHECK(plain.finish() == 0);
  check_saved(plain, "daemon");
}

TEST_CASE("a leftover's head start is half of --drain at most, and its child has --drain from its own signal") {
  for (const std::string detach : {"", "setsid -f "}) {
    CAPTURE(detach);
    const std::string leftover = detach + sh("actor listen child & exec actor listen parent");
    Container container = start("--head-start 1h --drain 600ms " + sh(leftover + " & read line; exit 3"), 2);
    const Stopwatch watch;
    container.type("\n");
    container.await(got("child", SIGTERM));
    CHECK(watch.seconds() >= 0.3);
    CHECK(container.finish() == 3);
    CHECK(watch.seconds() >= 0.9);
    CHECK_ORDER(container.output(), got("parent", SIGTERM), got("child", SIGTERM));
  }
}

TEST_CASE("an app behind scripts in an exec session on a terminal gets no SIGHUP") {
  write_file("job.sh", "#!/bin/sh\nactor app app 100\necho done\n", 0755);
  write_file("job.bash", "#!/bin/bash\n./job.sh\necho done\n", 0755);
  for (const std::string command : {"--pause", "sleep 1000"}) {
    for (const std::string job : {"./job.sh", "./job.bash", "sh -c './job.sh; :'", "bash --norc -i"}) {
      INFO(command, ": ", job);
      Container container = start(no_timers + command, 0);
      Child session = container.enter("exec " + job, on_terminal);
      if (job.ends_with("-i")) session.type("./job.sh\n");
      session.await("app ready");
      container.stop();
      session.finish();
      check_saved(session, "app");
      CHECK_LACKS(session.output(), got("app", SIGHUP));
    }
  }
}
