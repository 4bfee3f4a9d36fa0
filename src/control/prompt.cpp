#include "control/prompt.h"

#include <termios.h>

#include "control/shell.h"
#include "os/log.h"
#include "os/sys.h"

namespace podinit {

void Prompt::open() {
  if (::isatty(STDIN_FILENO) != 1) return;
  // Opened afresh to be non-blocking: what the command left may take a line first.
  Result<Fd> own = open_file(SYS(tcgetpgrp, STDIN_FILENO) ? "/dev/tty" : "/proc/self/fd/0", O_RDWR);
  if (!own) own = Fd::adopt(SYS(fcntl, STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  fd_ = std::move(own).value_or({});
}

void Prompt::print(Str text) const { write_without_blocking(fd_.get(), text, 50 * millisecond); }

void Prompt::offer() {
  offered_ = exists();
  if (!offered_ || shell_ != 0) return;
  // The command may have died with the terminal raw.
  termios modes{};
  if ((!terminal_.exists() || terminal_.in_foreground()) && SYS(tcgetattr, fd_.get(), &modes)) {
    modes.c_iflag |= ICRNL;
    modes.c_oflag |= OPOST | ONLCR;
    modes.c_lflag |= ICANON | ECHO | ECHOE | ISIG;
    SYS(tcsetattr, fd_.get(), TCSANOW, &modes).ignore();
  }
  print("podinit> ");
}

void Prompt::serve(short events, Responder& responder, Launch shell) {
  if (events == 0 || watch().fd < 0) return;
  std::array<char, 4096> buffer;  // a terminal's longest line
  const Result<> count = SYS(read, fd_.get(), buffer.data(), buffer.size());
  if (count.code() == EAGAIN) return;
  // Hung up, or podinit is in the background: either would wake the loop for ever.
  if (!count || (events & (POLLHUP | POLLERR)) != 0) return withdraw();
  const Str line(buffer.data(), static_cast<std::size_t>(count.value_or(0)));
  if (line.empty()) print("\n");
  answer(line, responder, shell);
  if (offered_) offer();
}

void Prompt::answer(Str line, Responder& responder, Launch shell) {
  const Pages room(longest_reply);
  if (room.empty()) return;
  Text reply(room.as());
  const Verb verb = parse_request(line).value_or(Request{}).verb;
  const bool accepted = responder.respond(line, reply) == 0;
  if (!accepted || (verb != Verb::shell && verb != Verb::run)) return print(reply.view());

  reply.cut_to(0);
  DebugShell program;
  runs_command_ = verb == Verb::run;
  if (!runs_command_ && !program.prepare(shell)) {
    explain_missing_shell(reply);
  } else {
    shell.terminal = terminal_.lend();
    const Result<Spawned> child = spawn(shell);
    shell_ = child.value_or({}).pid;
    if (child) return;
    terminal_.take_back();
    reply.format("cannot run {v}: {e}", {program_word(shell.arguments[0]), child.code()});
  }
  reply.add('\n');
  print(reply.view());
}

void Prompt::on_shell_ended(int status) {
  shell_ = 0;
  terminal_.take_back();
  if (runs_command_) print(FixedText<32>("exit status {}\n", {status}).view());
  if (offered_) offer();
}

}  // namespace podinit
