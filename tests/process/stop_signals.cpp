// Requests by another signal than SIGTERM, and those who ignore it.
#include "process/hold.h"

using namespace support;

TEST_SUITE_BEGIN("stop signals");

TEST_CASE("SIGINT and a --stop-signal go to parents first, as SIGTERM does") {
  for (const auto& [options, signal] : {std::pair{"", SIGINT}, {"--stop-signal QUIT ", SIGQUIT}}) {
    const std::string script = "env --default-signal actor app child 0 & exec actor app main 200";
    Container container = start(no_timers + (options + sh(script)), 2);
    CHECK(container.stop(signal) == 0);
    CHECK_ORDER(container.output(), "main saved", got("child", signal));
    CHECK_LACKS(container.output(), " got 15.");
  }
}

TEST_CASE("the end of the head start brings the --stop-signal, not SIGTERM, to those who take it") {
  const std::string script = "env --default-signal actor app child 0 & exec actor listen main";
  Container container = start("--stop-signal QUIT --head-start 100ms " + sh(script), 2);
  container.send(SIGQUIT);
  container.await("child saved");
  check_not_signalled_later(container, "listen", "main");
  CHECK_HAS(container.output(), got("child", SIGQUIT));
  CHECK_LACKS(container.output(), " got 15.");
}

TEST_CASE("--stop-delay applies to a --stop-signal, a declared SIGINT included") {
  for (const int signal : {SIGQUIT, SIGINT}) {
    Container container = start("--stop-delay 300ms --stop-signal " + std::to_string(signal) + " actor app app 0");
    const Stopwatch watch;
    container.send(signal);
    container.await(got("app", signal));
    CHECK(watch.seconds() >= 0.3);
    CHECK(container.finish() == 0);
  }
}

TEST_CASE("Ctrl-C is not delayed, even where SIGINT is declared") {
  for (const std::string command : {"--pause", "sleep 1000"}) {
    Container container = start("--stop-delay 1h --stop-signal INT " + command, 0, on_terminal);
    if (command != "--pause") await_process(container, command);
    container.type("\003");
    CHECK(container.finish() == (command == "--pause" ? 0 : 130));
  }
}

TEST_CASE("whoever ignores the --stop-signal gets SIGTERM in its place") {
  std::string arguments;
  int signal = SIGQUIT;
  int status = 143;
  SUBCASE("bash and its job") { arguments = "--stop-signal QUIT " + bash("sleep 999 & wait"); }
  SUBCASE("the job of a script that dies of it") {
    arguments = "--stop-signal QUIT " + sh("sleep 999 & wait");
    status = 128 + SIGQUIT;
  }
  SUBCASE("the command") {
    arguments = "--stop-signal USR1 env --ignore-signal=USR1 sleep 999";
    signal = SIGUSR1;
  }
  Container container = start(no_timers + arguments, 0);
  await_process(container, "sleep 999");
  CHECK(container.stop(signal) == status);
}

TEST_CASE("a member that ignores a real-time --stop-signal gets SIGTERM in its place") {
  const std::string script = "env --ignore-signal=37 actor app member 0 & exec sleep 1000";
  Container container = start(no_timers + ("--stop-signal RTMIN+3 " + sh(script)));
  await_process(container, "sleep 1000");
  CHECK(container.stop(37) == 128 + 37);
  check_saved(container, "member");
}

TEST_CASE("under --wait-all, SIGTERM ends a job that ignored the SIGINT or SIGQUIT before it") {
  for (const int signal : {SIGINT, SIGQUIT}) {
    CAPTURE(signal);
    Container container = start(no_timers + ("--wait-all " + sh("sleep 999 &")), 0);
    await_adopted(container, "sleep 999");
    container.send(signal);
    watch_for_a_while(200);  // past the linger, which podinit may not outlive
    CHECK((container.alive() ? container.stop() : container.finish()) == 0);
    CHECK_LACKS(container.output(), "killing");
  }
}

TEST_CASE("SIGTERM ends a job that ignored the SIGQUIT or SIGINT which ended its script") {
  for (const std::string first : {hide_proc, ""}) {
    for (const int signal : {SIGQUIT, SIGINT}) {
      INFO(first, ", signal ", signal);
      Container container("podinit " + (no_timers + sh("sleep 999 & wait")), {}, "ulimit -c 0; " + first);
      await_process(container, "sleep 999");
      container.send(signal);
      await_gone(container, "sh -c");
      watch_for_a_while(200);  // past the linger, which podinit may not outlive
      CHECK((container.alive() ? container.stop() : container.finish()) == 128 + signal);
    }
  }
}

TEST_CASE("SIGTERM after another stop signal reaches each process once") {
  Container container =
      start(no_timers + ("--stop-signal USR1 " + sh("actor listen one & actor listen two & wait")), 2);
  container.send(SIGUSR1);
  for (const char* name : {"one", "two"}) container.await(got(name, SIGUSR1));
  container.send(SIGTERM);
  for (const char* name : {"one", "two"}) container.await(got(name, SIGTERM));
  container.send(SIGTERM);
  for (const char* name : {"one", "two"}) {
    settle(container, "listen", name);
    CHECK(container.count(got(name, SIGTERM)) == 1);
  }
}

TEST_CASE("a terminal's resize ends no hold, though a SIGWINCH that is sent does") {
  Container container = start_held("--stop-signal WINCH --hold failure false", on_terminal);
  container.resize(30, 100);
  settle(container);
  CHECK(state_of(container) == "held");
  CHECK(container.stop(SIGWINCH) == 1);
}

TEST_CASE("a terminal's resize ends neither a pause nor a wait") {
  for (const auto& [options, state] : {std::pair{"--pause", "paused"}, {"--wait-for /missing", "waiting"}}) {
    Container container = start("--stop-signal WINCH --control " + std::string(options), 0, on_terminal);
    container.resize(30, 100);
    settle(container);
    CHECK(state_of(container) == state);
  }
}

TEST_CASE("under --stop-signal outside, any signal of the runtime's is a request, and none from inside") {
  for (const int signal : {SIGWINCH, SIGUSR1, 37}) {
    CAPTURE(signal);
    Container container = start("--control --stop-signal outside actor listen app");
    REQUIRE(container.exec("kill -" + std::to_string(signal) + " 1").status == 0);
    container.await(got("app", signal));
    CHECK(state_of(container) == "running");
    container.send(signal);
    container.await(got("app", signal), 2);
    CHECK(state_of(container) == "stopping");
  }
}

TEST_CASE("under --stop-signal outside, an image's STOPSIGNAL ends a hold and reaches past a script") {
  CHECK(start_held("--stop-signal outside --hold failure false").stop(SIGWINCH) == 1);
  Container container = start("--stop-signal outside " + sh("actor app app; :"));
  CHECK(container.stop(SIGQUIT) == 128 + SIGQUIT);
  CHECK_HAS(container.output(), "app saved");
}
