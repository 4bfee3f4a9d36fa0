// What happens to everything else once the command has ended.
#include "process/scene.h"

using namespace support;

namespace {

// The command runs `script`, and exits 3 after a line on its stdin.
Container start_leaving(const std::string& options, const std::string& script, int ready = 1) {
  return start(options + " " + sh(script + "\nread line; exit 3"), ready);
}

}  // namespace

TEST_SUITE_BEGIN("draining");

TEST_CASE("podinit exits with the last process, whatever the limit") {
  Container container = start_leaving("--drain never", "actor app member 50 & setsid -f actor app daemon 50", 2);
  Child session = container.enter("exec actor app session 200");
  session.await("ready");
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK(container.count("saved") == 2);
  CHECK(session.finish() == 0);
}

TEST_CASE("what is left gets 100 ms before it is signalled") {
  Container container = start_leaving("", "actor app app 0 &");
  const Stopwatch watch;
  container.type("\n");
  container.await(got("app", SIGTERM));
  CHECK(watch.seconds() >= 0.1);
}

TEST_CASE("an app keeps its helper daemon while it saves") {
  std::string ending;
  SUBCASE("as the command") { ending = "exec actor app app gate"; }
  SUBCASE("behind a wrapper") { ending = "actor app app gate; echo done"; }
  Container container = start("--drain never " + sh("setsid -f actor app daemon 0; " + ending), 2);
  container.send(SIGTERM);
  container.await(got("app", SIGTERM));
  watch_for_a_while();  // past the linger
  open_gate();
  container.finish();
  CHECK_ORDER(container.output(), "app saved", got("daemon", SIGTERM));
}

TEST_CASE("bystanders are signalled --drain after the command's end, if its group is still there") {
  Container container = start("--drain 400ms " + sh("setsid -f actor app daemon 0; actor app app gate; echo done"), 2);
  const Stopwatch watch;
  container.send(SIGTERM);
  container.await("daemon saved");
  CHECK(watch.seconds() >= 0.4);
  open_gate();
  CHECK(container.finish() == 143);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("members of the group that ignore SIGTERM do not keep bystanders waiting") {
  Container container =
      start_leaving("--drain never", std::string(ignoring_sleeper) + " & setsid -f actor app daemon 0");
  const pid_t sleeper = await_process(container, "sleep 999");
  container.send(SIGTERM);
  container.await("daemon saved");
  kill(sleeper, SIGKILL);
  CHECK(container.finish() == 143);
}

TEST_CASE("a leftover that ignores SIGTERM is killed after --drain even on a request, and named") {
  Container container = start_leaving("--drain 300ms", std::string(ignoring_sleeper) + " &", 0);
  await_process(container, "sleep 999");
  const Stopwatch watch;
  CHECK(container.stop() == 143);
  CHECK(watch.seconds() >= 0.3);
  CHECK_HAS(container.output(), "killing pid 3 (sleep): sleeping, ignores SIGTERM");
}

TEST_CASE("a process that ignores SIGTERM only once it has been signalled keeps its time") {
  const std::string app = "trap 'trap \"\" TERM; sleep 0.5; echo saved; exit' TERM; sleep 100 & wait";
  Container container = start("--drain 10ms " + sh(sh(app) + "; echo done"), 0);
  await_process(container, "sleep 100");
  CHECK(container.stop() == 143);
  CHECK(container.output() == "saved\n");
}

TEST_CASE("a leftover that may not be signalled counts as ignoring SIGTERM") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const std::string script = as_nobody + std::string("actor listen other; echo done");
  Container container("setpriv --bounding-set -kill podinit --drain 100ms " + sh(script));
  container.await("ready");
  CHECK(container.stop() == 143);
  CHECK_HAS(container.output(), "may not be sent SIGTERM");
}

TEST_CASE("a process with a living parent is its parent's to stop") {
  Container container =
      start_leaving("--drain never", "setsid -f " + sh("setsid actor app child 0 & exec actor app parent"), 2);
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_ORDER(container.output(), "parent saved", got("child", SIGTERM));
}

TEST_CASE("a leftover that ignores SIGTERM is killed after --drain, and then its child is signalled") {
  const std::string parent = "trap '' TERM; setsid actor app child 0; echo parent done";
  Container container = start_leaving("--drain 500ms", "setsid -f " + sh(parent));
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_ORDER(container.output(), "(sh): sleeping, ignores SIGTERM", got("child", SIGTERM));
  check_saved(container, "child");
}

TEST_CASE("a daemon is signalled with its group under group-all, and before it under the other modes") {
  for (const std::string mode : {"group", "group-all", "child", "auto"}) {
    CAPTURE(mode);
    Container container = start_leaving("--signal-to " + mode, "setsid -f actor master pool");
    container.type("\n");
    CHECK(container.finish() == 3);
    CHECK(has(container.output(), "job finished") == (mode != "group-all"));
  }
}

TEST_CASE("under child, an app that its wrapper left behind is signalled once") {
  Container container = start("-c " + sh("actor app app; echo done"));
  CHECK(container.stop() == 143);
  check_only_saved(container, "app");
}

TEST_CASE("an orphan born after the request is signalled --drain later") {
  const std::string script = "trap 'actor app orphan 0 & exit 3' TERM; sleep 100 & wait";
  Container container = start("--drain 700ms " + sh(script), 0);
  await_process(container, "sleep 100");
  const Stopwatch watch;
  container.send(SIGTERM);
  container.await(got("orphan", SIGTERM));
  CHECK(watch.seconds() >= 0.7);
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), "orphan saved");
}

TEST_CASE("nobody is signalled twice, not even once its parent has gone") {
  const std::string daemon = "actor app child 500 & exec actor app parent 50";
  Container container = start_leaving("", "actor app member & setsid -f " + sh(daemon), 3);
  container.type("\n");
  CHECK(container.finish() == 3);
  for (const char* name : {"member", "parent", "child"}) CHECK(container.count(got(name, SIGTERM)) == 1);
  CHECK(container.count("saved") == 3);
}

TEST_CASE("a request during the drain signals nobody again, and keeps the status") {
  Container container = start_leaving("--drain never", "actor app app gate &");
  container.type("\n");
  container.await(got("app", SIGTERM));
  container.send(SIGTERM);
  settle(container, "app", "app");
  open_gate();
  CHECK(container.finish() == 3);
  CHECK(container.count(got("app", SIGTERM)) == 1);
}

TEST_CASE("a suspended leftover is woken") {
  Container container = start_leaving("--drain never", "setsid -f actor app daemon 0");
  const pid_t daemon = await_process(container, "actor app");
  kill(daemon, SIGSTOP);
  await_state(daemon, 'T');
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), "daemon saved");
}

TEST_CASE("a session that comes in during the drain is waited for") {
  Container container = start_leaving("--drain never", "actor app app gate &");
  container.type("\n");
  container.await(got("app", SIGTERM));
  Child session = container.enter("exec actor app session 50");
  session.await("ready");
  open_gate();
  CHECK(container.finish() == 3);
  CHECK(session.finish() == 0);
}

TEST_CASE("a process is not gone while one of its threads runs") {
  Container container = start_leaving("", "setsid -f actor thread app");
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("the default drain is 5 s, and the status stays the command's") {
  Container container = start_leaving("", "actor listen stubborn &");
  const Stopwatch watch;
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK(watch.seconds() >= 5);
  CHECK(container.count(got("stubborn", SIGTERM)) == 1);
  CHECK_HAS(container.output(), "killing pid 3 (actor): sleeping, catches SIGTERM");
}

TEST_CASE("--drain 0 waits for no leftover") {
  Container container = start_leaving("--drain 0", "actor app app gate & setsid -f actor app daemon gate", 2);
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_LACKS(container.output(), "saved");
}

TEST_CASE("a process name cannot forge a line or confuse the drain") {
  must("cp $TEST_TOOLS/actor 'a) Z 1\n\033[2J'");
  Container container = start_leaving("--drain 300ms", "setsid -f ./a* listen odd");
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), got("odd", SIGTERM));
  CHECK_HAS(container.output(), "(a) Z 1");
  CHECK_LACKS(container.output(), "Z 1\n");
  CHECK_LACKS(container.output(), "\033");
}

TEST_CASE("2000 processes in 2000 groups are all signalled") {
  Container container = start_leaving("--drain never", "actor crowd crowd 2000");
  CHECK(container.stop() == 143);
  CHECK_LACKS(container.output(), "killing");
}
