// Stop requests, and the limits on a stop.
#include <unistd.h>

#include "process/scene.h"

using namespace support;

TEST_SUITE_BEGIN("stopping");

TEST_CASE("each stop request is forwarded, with no SIGCONT for a command that runs") {
  Container container = start("--stop-signal WINCH --stop-signal USR1 actor listen app");
  for (const int signal : {SIGTERM, SIGTERM, SIGINT, SIGWINCH, SIGUSR1}) {
    container.send(signal);
    settle(container, "listen", "app");
    CHECK_HAS(container.output(), got("app", signal));
  }
  CHECK(container.count(got("app", SIGTERM)) == 2);
  CHECK_LACKS(container.output(), got("app", SIGCONT));
  CHECK_LACKS(container.output(), got("app", SIGHUP));
}

TEST_CASE("a stop request that comes before the launch is status 128+N, and nothing is launched") {
  const Setup request_pending{.before_exec = [] {
    sigset_t set{};
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, nullptr);
    kill(getpid(), SIGTERM);
    execlp("podinit", "podinit", "no-such-program", nullptr);
  }};
  CHECK(Container("false", request_pending).finish() == 143);
}

TEST_CASE("--stop-delay holds a request back for that long") {
  Container container = start("--stop-delay 400ms actor app app 0");
  const Stopwatch watch;
  container.send(SIGTERM);
  container.await(got("app", SIGTERM));
  CHECK(watch.seconds() >= 0.4);
  CHECK(container.finish() == 0);
}

TEST_CASE("other signals pass during the delay, and a second request cuts it short") {
  Container container = start("--stop-delay 1h actor app app 50");
  container.send(SIGTERM);
  settle(container);
  container.send(SIGHUP);
  settle(container, "app", "app");
  CHECK_HAS(container.output(), got("app", SIGHUP));
  CHECK_LACKS(container.output(), got("app", SIGTERM));
  CHECK(container.stop() == 0);
  CHECK(container.count(got("app", SIGTERM)) == 1);
}

TEST_CASE("SIGINT is never delayed") {
  Container container = start("--stop-delay 1h actor app app 0");
  CHECK(container.stop(SIGINT) == 0);
  CHECK_HAS(container.output(), got("app", SIGINT));
}

TEST_CASE("the command's exit cuts the delay short, and its group is signalled") {
  Container container = start("--stop-delay 1h " + sh("actor app app 50 & read line; exit 3"));
  container.send(SIGTERM);
  settle(container);
  container.type("\n");
  CHECK(container.finish() == 3);
  check_only_saved(container, "app");
}

TEST_CASE("after a request, --drain is no limit for the command or its group") {
  for (const std::string command : {"actor app app", "sh -c 'actor app app; echo done'"}) {
    Container container = start("--drain 10ms " + command);
    container.stop();
    check_only_saved(container, "app");
  }
}

// It stands for a thread in sigwait on a busy machine.
TEST_CASE("a program that is slow to take a blocked SIGTERM saves, even under --drain 0") {
  write_file("app.py", R"(import signal, time
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
print("ready", flush=True)
while not signal.sigpending(): time.sleep(0.01)
time.sleep(0.1)
signal.sigwait({signal.SIGTERM})
time.sleep(1.2)
print("saved"))");
  Container container = start("--drain 0 " + sh("python3 app.py; :"));
  CHECK(container.stop() == 128 + SIGTERM);
  CHECK(container.output() == "ready\nsaved\n");
}

TEST_CASE("a --stop-signal gives the group unlimited time too, and no SIGTERM") {
  Container container = start("--stop-signal USR1 --drain 10ms " + sh("actor listen app; echo done"));
  container.send(SIGUSR1);
  container.await(got("app", SIGUSR1));
  await_gone(container, "sh -c");
  watch_for_a_while();  // past --drain and the linger
  settle(container, "listen", "app");
  CHECK_LACKS(container.output(), got("app", SIGTERM));
}

TEST_CASE("a SIGQUIT that the command dies of is a request, with the group already signalled") {
  Container container = start("--drain 10ms " + sh("actor app app; echo done"));
  CHECK(container.stop(SIGQUIT) == 128 + SIGQUIT);
  CHECK_HAS(container.output(), "app saved");
  CHECK_LACKS(container.output(), got("app", SIGTERM));
}

TEST_CASE("--grace kills and names everything that is left at its end") {
  Container container =
      start("--grace 400ms --drain never " + sh("setsid -f actor listen daemon; exec actor listen main"), 2);
  const Stopwatch watch;
  CHECK(container.stop() == 128 + SIGKILL);
  CHECK(watch.seconds() >= 0.4);
  CHECK_HAS(container.output(), "killing pid 2 (actor)");
  CHECK(container.count("killing pid") == 2);
}

TEST_CASE("--grace takes the place of --drain, and is only an upper bound") {
  Container container = start("--grace 1h --drain 10ms " + sh("setsid -f actor app daemon; exec sleep 100"));
  CHECK(container.stop() == 143);
  CHECK_HAS(container.output(), "daemon saved");
}

TEST_CASE("--grace counts from the request, not from the end of the delay") {
  Container container = start("--grace 100ms --stop-delay 1h actor listen app");
  CHECK(container.stop() == 128 + SIGKILL);
  CHECK_ORDER(container.output(), "a stop will kill with no SIGTERM first", "app ready");
  CHECK(run_as_init("podinit --grace 2 --stop-delay 1 true").output == "");
}

TEST_CASE("--grace does not apply without a request") {
  Container container = start("--grace 1ms " + sh("actor app app & read line; exit 3"));
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("--timeout stops the command as a request does, and exits 124") {
  const Stopwatch watch;
  const Outcome outcome = run_as_init("podinit --timeout 700ms " + sh("actor app app 50; echo done"));
  CHECK(outcome.status == 124);
  CHECK(watch.seconds() >= 0.7);
  CHECK_HAS(outcome.output, "timed out");
  CHECK_ORDER(outcome.output, got("app", SIGTERM), "app saved");
}

TEST_CASE("after a timeout, --drain is the default for --grace") {
  const Outcome killed = run_as_init("podinit --timeout 500ms --drain 50ms actor listen app");
  CHECK(killed.status == 124);
  CHECK_HAS(killed.output, "killing pid 2");
  const Outcome saved = run_as_init("podinit --timeout 500ms --drain 10ms --grace 1h actor app app");
  CHECK(saved.status == 124);
  CHECK_HAS(saved.output, "app saved");
}

TEST_CASE("a command that ends in time keeps its status, even if the drain outlasts the timeout") {
  Container container = start("--timeout 1s " + sh("actor app app 1200 & read line; exit 3"));
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), "app saved");
}

TEST_CASE("--wait-all leaves a daemon alone until a request, and then gives it unlimited time") {
  Container container = start("--wait-all --drain 10ms setsid -f actor app daemon");
  await_gone(container, "setsid");
  watch_for_a_while();  // past --drain and the linger
  settle(container, "app", "daemon");
  CHECK_LACKS(container.output(), got("daemon", SIGTERM));
  CHECK(container.stop() == 0);
  CHECK_HAS(container.output(), "daemon saved");
  CHECK(container.count(got("daemon", SIGTERM)) == 1);
}

TEST_CASE("--wait-all exits with the last process") {
  const Outcome outcome =
      run_as_init("podinit --wait-all --drain 0 setsid -f " + sh("sleep 0.3; echo finished; exit 9"));
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "finished\n");
}

TEST_CASE("--wait-all drains as usual after a failure") {
  Container container = start("--wait-all " + sh("setsid -f actor app daemon 50; read line; exit 3"));
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_HAS(container.output(), "daemon saved");
}
