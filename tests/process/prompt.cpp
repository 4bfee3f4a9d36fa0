// The verbs of a hold on its terminal.
#include "process/hold.h"

using namespace support;

namespace {

constexpr const char* prompt = "podinit> ";

// Types a line, and returns what is printed up to the next prompt.
std::string ask(Container& container, const std::string& line) {
  container.await(prompt);
  const int prompts = container.count(prompt);
  const std::size_t before = container.output().size();
  container.type(line);
  container.await(prompt, prompts + 1);
  return container.output().substr(before);
}

void open_shell(Container& container) {
  container.type("shell\n");
  container.await("# ");
}

}  // namespace

TEST_SUITE_BEGIN("prompt");

TEST_CASE("a hold on a terminal says how to attach, and offers the verbs") {
  Container container = start_failed("", on_terminal);
  CHECK_HAS(container.output(), "docker attach");
  CHECK_LACKS(container.output(), "kubectl");
  CHECK_HAS(ask(container, "status\n"), "last exit:  3");
  CHECK_HAS(ask(container, "retry\r"), "attempt");
  int status = 3;
  SUBCASE("continue") { container.type("continue\n"); }
  SUBCASE("exit") { container.type(" exit " + std::to_string(status = 12) + " \n"); }
  CHECK(container.finish() == status);
}

TEST_CASE("an unknown word or an empty line gets the list of verbs") {
  Container container = start_failed("", on_terminal);
  for (const std::string& line : std::vector<std::string>{"help", "", "exit", "exit 256", std::string(3000, 'x')}) {
    const std::string reply = ask(container, line + "\n");
    for (const char* verb : {"status", "shell", "retry", "continue", "exit CODE"}) CHECK_HAS(reply, verb);
  }
  CHECK(container.stop() == 3);
}

TEST_CASE("Ctrl-D, Ctrl-Z and a resize end nothing, and cause no wake-ups afterwards") {
  Container container = start_failed("", on_terminal);
  ask(container, "\004");
  container.type("\032");
  container.await("^Z");
  container.resize(20, 60);
  CHECK_HAS(ask(container, "status\n"), "held");
  CHECK(wake_ups(container.pid()) == 0);
}

TEST_CASE("Ctrl-C at the prompt is a stop request") {
  Container container = start_failed("", on_terminal);
  container.type("\003");
  CHECK(container.finish() == 3);
}

TEST_CASE("Ctrl-C that ends the command begins no hold") {
  Container container = start("--hold failure sleep 100", 0, on_terminal);
  await_process(container, "sleep 100");
  container.type("\003");
  CHECK(container.finish() == 130);
}

TEST_CASE("the prompt works after a command that left the terminal raw") {
  Container container = start_held("--hold failure " + sh("stty raw -echo; exit 3"), on_terminal);
  CHECK_HAS(ask(container, "status\r"), "held");
}

TEST_CASE("the prompt works after a failed launch") {
  Container container = start_held("--hold failure no-such-program", on_terminal);
  container.type("exit 5\n");
  CHECK(container.finish() == 5);
}

TEST_CASE("the command has the terminal and its input after continue, also by ctl") {
  Container container = start_held("--hold before " + sh("echo started; read line; echo \"<$line>\""), on_terminal);
  SUBCASE("typed") { container.type("continue\n"); }
  SUBCASE("by ctl") { ctl(container, "continue"); }
  container.await("started");
  container.type("exit 9\n");
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "<exit 9>");
}

TEST_CASE("the prompt's shell has job control, and a repair made in it lets a retry succeed") {
  Container container = start_failed("", on_terminal);
  open_shell(container);
  container.type("sleep 100\n");
  const pid_t job = await_process(container, "sleep 100");
  container.type("\032");
  container.await("Stopped");
  container.type("fg\n");
  await_state(job, 'S');
  container.type("\003");
  await_gone(container, "sleep 100");
  ask(container, "touch mended; exit 9\n");
  CHECK_LACKS(container.output(), "no job control");
  container.type("retry\n");
  CHECK(container.finish() == 0);
}

TEST_CASE("the prompt's shell does not hold up the end of the hold") {
  Container container = start_failed("--drain never", on_terminal);
  open_shell(container);
  SUBCASE("a stop request") {
    container.type("sleep 100\n");
    await_process(container, "sleep 100");
    container.send(SIGTERM);
  }
  SUBCASE("continue, from inside it") { container.type("podinit ctl continue\n"); }
  CHECK(container.finish() == 3);
}

TEST_CASE("a retry from inside the prompt's shell spares that shell") {
  Container container = start_failed("", on_terminal);
  open_shell(container);
  container.type("podinit ctl retry\n");
  container.await(held, 2);
  await_gone(container, "podinit ctl");
  container.await_idle();
  container.type("echo $((6 * 7))nd\n");
  container.await("42nd");
  ask(container, "exit\n");
  CHECK(container.stop() == 3);
}

TEST_CASE("with output on a terminal but stdin elsewhere, there is no prompt") {
  Container container = start_held("--hold failure false </dev/null", on_terminal);
  container.type("exit 0\n");
  CHECK(state_of(container) == "held");
  CHECK(container.stop() == 1);
  CHECK_LACKS(container.output(), prompt);
}

TEST_CASE("a prompt whose output is paused stalls neither ctl nor a stop") {
  Container container = start_failed("", on_terminal);
  container.type("\023status\nstatus\nhelp\n");
  CHECK(state_of(container) == "held");
  CHECK(container.stop() == 3);
}

TEST_CASE("started from a shell, a hold offers its prompt and gives the terminal back") {
  Container shell("env PS1='outer> ' TERM=dumb HISTFILE= bash --norc -i", on_terminal);
  shell.type("podinit --hold failure false\n");
  CHECK_HAS(ask(shell, "status\n"), "last exit:  1");
  shell.type("exit 5\n");
  shell.await("outer> ", 2);
  shell.type("exit $?\n");
  CHECK(shell.finish() == 5);
}

TEST_CASE("run at the prompt runs the command on the terminal, tells its status, and keeps the hold") {
  Container container = start_failed("", on_terminal);
  const std::string broken = ask(container, "run\n");
  CHECK_ORDER(broken, "attempt", "exit status 3");
  open_gate("mended");
  const std::string mended = ask(container, "run\n");
  CHECK_ORDER(mended, "attempt", "exit status 0");
  CHECK(state_of(container) == "held");
}

TEST_CASE("Ctrl-Z during run resumes the whole job, since nobody else could") {
  Container container = start_held("--hold before " + sh("actor listen app; :"), on_terminal);
  container.await(prompt);
  container.type("run\n");
  container.await("app ready");
  container.type("\x1a");
  container.await(got("app", SIGCONT));
}
