// Terminals, interactive shells and job control.
#include "process/scene.h"

using namespace support;

namespace {

constexpr const char* say_place =
    "read -r _ _ _ _ group _ _ front _ </proc/$$/stat; [ $group = $front ] && echo in-front || echo behind";

// An interactive bash as PID 1, with `line` typed at its prompt.
Container type_in_shell(const std::string& line) {
  Container container("env PS1='prompt> ' TERM=dumb HISTFILE= bash --norc -i", on_terminal);
  container.await("prompt> ");
  container.type(line + "\n");
  return container;
}

void check_saved_with_no_hangup(Child& child) {
  CHECK(child.count(got("app", SIGTERM)) == 1);
  CHECK_HAS(child.output(), "app saved");
  CHECK_LACKS(child.output(), got("app", SIGHUP));
}

// A SIGCONT that is still on its way down would cancel the next Ctrl-Z.
void await_idle_parents(pid_t process, pid_t top) {
  const pid_t parent = std::stoi(status_field(process, "PPid"));
  if (parent == top) return;
  await_idle_parents(parent, top);
  eventually("no signal is pending", [&] { return has_no_signal_pending(parent); });
  await_state(parent, 'S');
}

}  // namespace

TEST_SUITE_BEGIN("terminal");

TEST_CASE("the command takes the terminal and can read it") {
  for (const std::string init : {"podinit ", "podinit podinit "}) {
    Container container(init + sh(std::string(say_place) + "; read line; echo \"<$line>\""), on_terminal);
    container.type("hello\n");
    CHECK(container.finish() == 0);
    CHECK_ORDER(container.output(), "in-front", "<hello>");
  }
}

TEST_CASE("the command takes the terminal even where stdin is something else") {
  Container container("podinit " + sh(say_place) + " </dev/null", on_terminal);
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "in-front");
}

TEST_CASE("a resize reaches the command once") {
  Container container = start("actor listen app", 1, on_terminal);
  container.resize(30, 100);
  settle(container, "listen", "app");
  CHECK(container.count(got("app", SIGWINCH)) == 1);
}

TEST_CASE("Ctrl-C that ends the command is a request, with the group already signalled") {
  std::string trap;
  SUBCASE("by the signal") {}
  SUBCASE("with status 130") { trap = "trap 'exit 130' INT; "; }
  Container container =
      start("--drain 10ms " + sh(trap + "env --default-signal=INT actor app app & wait"), 1, on_terminal);
  container.type("\003");
  CHECK(container.finish() == 130);
  CHECK(container.count(got("app", SIGINT)) == 1);
  CHECK_HAS(container.output(), "app saved");
  CHECK_LACKS(container.output(), got("app", SIGTERM));
}

TEST_CASE("after Ctrl-C, a background job that ignores SIGINT does not keep the container for good") {
  Container container = start("--drain 100ms " + sh("sleep 999 & exec sleep 100"), 0, on_terminal);
  await_process(container, "sleep 999");
  await_process(container, "sleep 100");
  container.type("\003");
  CHECK(container.finish() == 130);
}

TEST_CASE("status 130 with no terminal is an ordinary end") {
  Container container = start(sh("actor app app 0 & read line; exit 130"));
  container.type("\n");
  CHECK(container.finish() == 130);
  CHECK_HAS(container.output(), got("app", SIGTERM));
}

TEST_CASE("Ctrl-C ends --pause") {
  Container container = start("--pause", 0, on_terminal);
  container.type("\003");
  CHECK(container.finish() == 0);
}

TEST_CASE("an interactive shell gets SIGHUP whoever its parent is") {
  std::string command = "sleep 1000";
  bool by_exec = false;
  SUBCASE("behind a wrapper") { command = sh("bash --norc -i; echo done"); }
  SUBCASE("behind a wrapper that waits for it") { command = sh("trap : TERM; dash -i; exit 143"); }
  SUBCASE("under another podinit") { command = "podinit " + sh("bash --norc -i; echo done"); }
  SUBCASE("from docker exec") { by_exec = true; }
  Container container = start("--drain never " + command, 0, on_terminal);
  const Child session = container.enter(by_exec ? "exec bash --norc -i" : "true", on_terminal);
  (by_exec ? session : container).type("sleep 100 0\n");
  await_process(container, "sleep 100 0");
  CHECK(container.stop() == 143);
}

TEST_CASE("an interactive shell at its prompt ends on a stop, in every mode") {
  for (const std::string mode : {"group", "group-all", "child", "auto"}) {
    for (const std::string shell : {"bash --norc", "dash", "busybox sh"}) {
      INFO(mode, " ", shell);
      Container container("env -u PS1 podinit --signal-to " + mode + " " + shell, on_terminal);
      container.await("# ");
      await_state(await_process(container, shell), 'S');
      container.stop();
      CHECK_LACKS(container.output(), "podinit:");
    }
  }
}

TEST_CASE("a job of an interactive shell saves before the shell is hung up") {
  for (const std::string mode : {"group", "child", "auto"}) {
    for (const std::string shell : {"bash --norc -i", "dash -i", "busybox sh -i"}) {
      for (const std::string job : {"actor app app 100", "actor app app 100 &"}) {
        INFO(mode, ": ", shell, ": ", job);
        Container container("podinit --drain never --signal-to " + mode + " " + shell, on_terminal);
        container.type(job + "\n");
        container.await("app ready");
        CHECK(container.stop() == 128 + SIGHUP);
        check_saved_with_no_hangup(container);
      }
    }
  }
}

TEST_CASE("what an interactive shell executes after the request is signalled too") {
  Container container("podinit bash --norc -i", on_terminal);
  container.type("actor app app; exec sleep 100\n");
  container.await("app ready");
  CHECK(container.stop() > 128);
  check_saved_with_no_hangup(container);
}

TEST_CASE("work in an exec session on a terminal saves before its shell ends") {
  for (const std::string mode : {"group", "child"}) {
    for (const std::string shell : {"sh -c 'actor app app 100; sleep 100'", "bash -c 'actor app app 100; echo done'",
                                    "bash --norc -i", "dash -i"}) {
      INFO(mode, ": ", shell);
      Container container = start("--drain never --pause --signal-to " + mode, 0);
      Child session = container.enter("exec " + shell, on_terminal);
      if (shell.ends_with("-i")) session.type("actor app app 100\n");
      session.await("app ready");
      CHECK(container.stop() == 0);
      session.finish();
      check_saved_with_no_hangup(session);
    }
  }
}

TEST_CASE("neither a job that stays nor a loop keeps an interactive shell") {
  for (const std::string job : {"actor listen app", "while :; do actor app app 20; done"}) {
    CAPTURE(job);
    Container container("podinit --drain 200ms bash --norc -i", on_terminal);
    container.type(job + "\n");
    container.await("app ready");
    CHECK(container.stop() == 128 + SIGHUP);
  }
}

TEST_CASE("a script or a server on a terminal gets no SIGHUP") {
  const std::string script = "trap '' TERM; trap 'echo hangup' HUP; actor app app 100; echo done";
  Container container = start("--head-start 50ms " + sh(script), 1, on_terminal);
  CHECK(container.stop() == 0);
  CHECK_LACKS(container.output(), "hangup");
  CHECK_LACKS(container.output(), got("app", SIGHUP));
}

TEST_CASE("started from a shell, Ctrl-Z and fg work") {
  for (const std::string init : {"podinit", "podinit podinit"}) {
    CAPTURE(init);
    write_file("job", "echo started; read line; echo \"<$line>\"; exit 7\n");
    Container shell = type_in_shell(init + " sh job");
    shell.await("started");
    const pid_t job = await_process(shell, "sh job");
    for (int round = 1; round <= 2; ++round) {
      shell.type("\032");
      shell.await("Stopped", round);
      shell.await("prompt> ", round + 1);
      shell.type("fg\n");
      await_state(job, 'S');
      await_idle_parents(job, shell.pid());
    }
    shell.type("hello\n");
    shell.await("<hello>");
    shell.type("exit $?\n");
    CHECK(shell.finish() == 7);
  }
}

TEST_CASE("in the background, podinit leaves the terminal to the shell") {
  write_file("job", say_place);
  Container shell = type_in_shell("podinit sh job & wait $!; exit");
  CHECK(shell.finish() == 0);
  CHECK_HAS(shell.output(), "behind");
}

TEST_CASE("after Ctrl-Z and bg, the command runs on and the shell keeps the terminal") {
  write_file("job", std::string("echo started; read line <gate; ") + say_place);
  must("mkfifo gate");
  Container shell = type_in_shell("podinit sh job");
  shell.await("started");
  shell.type("\032");
  shell.await("prompt> ", 2);
  shell.type("bg; echo >gate; wait %1; exit\n");
  CHECK(shell.finish() == 0);
  CHECK_HAS(shell.output(), "behind");
}

TEST_CASE("the terminal goes back to a caller with no job control") {
  for (const std::string command : {"true", "no-such-program", "sh -c 'kill -9 $$'"}) {
    Container container(sh("podinit " + command + "; " + say_place), on_terminal);
    CHECK(container.finish() == 0);
    CHECK_HAS(container.output(), "in-front");
  }
}

TEST_CASE("as PID 1, a command suspended by Ctrl-Z can still be stopped") {
  Container container = start("sleep 100", 0, on_terminal);
  await_process(container, "sleep 100");
  container.type("\032");
  container.await("^Z");
  CHECK(container.stop() == 143);
}

TEST_CASE("podinit's own lines neither suspend it nor signal the command under tostop") {
  Container container("podinit -vv actor app app 50", on_terminal, "stty tostop");
  container.await("ready");
  CHECK(container.stop() == 0);
  CHECK_HAS(container.output(), "stop requested");
  CHECK_LACKS(container.output(), got("app", SIGTTOU));
}

TEST_CASE("a terminal whose output is paused does not stall a stop") {
  Container container = start("-vv sleep 100", 0, on_terminal);
  await_process(container, "sleep 100");
  container.type("\023");
  CHECK(container.stop() == 143);
}
