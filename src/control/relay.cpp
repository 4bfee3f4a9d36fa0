#include "control/relay.h"

#include <sys/ioctl.h>
#include <termios.h>

#include <cstdlib>

#include "base/text.h"
#include "os/children.h"
#include "os/clock.h"
#include "os/signals.h"
#include "proc/process.h"

namespace podinit {
namespace {

void copy_size(int from, int to) {
  winsize size{};
  if (SYS_RAW(ioctl, from, TIOCGWINSZ, &size)) SYS_RAW(ioctl, to, TIOCSWINSZ, &size).ignore();
}

// False once there is nothing more to read, for now or for good.
bool copy(int from, int to) {
  std::array<char, 1024> buffer;
  const int count = SYS(read, from, buffer.data(), buffer.size()).value_or(0);
  write_all(to, {buffer.data(), static_cast<std::size_t>(count)}).ignore();
  return count > 0;
}

Result<> enter_terminal(int terminal) {
  TRY(SYS(setsid));
  TRY(SYS(ioctl, terminal, TIOCSCTTY, 0));
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::isatty(fd) == 1) TRY(SYS(dup2, terminal, fd));
  }
  return {};
}

int relay(Pid child, int master, int screen, bool typing) {
  SignalQueue signals;
  std::array<char, 1024> keys;
  Str unsent;
  std::array<pollfd, 3> watched{
      {{signals.descriptor(), POLLIN, 0}, {master, POLLIN, 0}, {typing ? STDIN_FILENO : -1, POLLIN, 0}}};
  for (;;) {
    wait_for(watched, never).ignore();
    if ((watched[1].revents & POLLIN) != 0) copy(master, screen);
    if (watched[2].revents != 0) {
      unsent = {keys.data(), static_cast<std::size_t>(SYS(read, STDIN_FILENO, keys.data(), keys.size()).value_or(0))};
      typing = !unsent.empty();
    }
    // A paste may be more than the terminal takes at once.
    if (!unsent.empty()) {
      unsent.remove_prefix(static_cast<std::size_t>(SYS(write, master, unsent.data(), unsent.size()).value_or(0)));
    }
    watched[1].events = unsent.empty() ? POLLIN : POLLIN | POLLOUT;
    watched[2].fd = typing && unsent.empty() ? STDIN_FILENO : -1;
    const int signal = signals.take(all_signals, 0);
    if (signal == SIGWINCH) copy_size(screen, master);
    if (signal != 0 && signal != SIGWINCH && signal != SIGCHLD) SYS(kill, -child, signal).ignore();
    const ChildChange change = signal == SIGCHLD ? next_child_change() : ChildChange{};
    if (change.kind == ChildChange::Kind::suspended) SYS(kill, -child, SIGCONT).ignore();
    if (change.kind != ChildChange::Kind::ended || change.pid != child) continue;
    while (copy(master, screen)) continue;
    return change.status;
  }
}

}  // namespace

Result<std::optional<int>> move_to_own_terminal() {
  const Fd controlling = open_file("/dev/tty", O_RDWR).value_or({});
  int screen = controlling.get();
  for (const int fd : {STDIN_FILENO, STDERR_FILENO, STDOUT_FILENO}) screen = ::isatty(fd) == 1 ? fd : screen;
  if (screen < 0) return std::optional<int>();

  TRY_LET(master, open_file("/dev/ptmx", O_RDWR));
  int number = 0;
  TRY(SYS(unlockpt, master.get()));
  TRY(SYS_RAW(ioctl, master.get(), TIOCGPTN, &number));
  TRY_LET(slave, Fd::adopt(SYS(open, FixedText<32>("/dev/pts/{}", {number}).c_str(), O_RDWR | O_NOCTTY | O_CLOEXEC)));
  termios modes{};
  TRY(SYS(tcgetattr, screen, &modes));
  TRY(SYS(tcsetattr, slave.get(), TCSANOW, &modes));
  copy_size(screen, master.get());

  TRY(set_blocked_signals(all_signals));
  TRY_LET(child, SYS(fork));
  if (child == 0) {
    TRY(enter_terminal(slave.get()));
    return std::optional<int>();
  }
  const bool typing = ::isatty(STDIN_FILENO) == 1;
  termios raw = modes;
  ::cfmakeraw(&raw);
  if (typing) SYS(tcsetattr, STDIN_FILENO, TCSANOW, &raw).ignore();
  const int status = relay(child, master.get(), screen, typing);
  if (typing) SYS(tcsetattr, STDIN_FILENO, TCSANOW, &modes).ignore();
  return std::optional(status);
}

}  // namespace podinit
