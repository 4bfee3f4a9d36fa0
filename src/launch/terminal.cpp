#include "launch/terminal.h"

#include "os/sys.h"

namespace podinit {

void Terminal::open() {
  Result<Fd> device = open_file("/dev/tty", O_RDWR);
  if (device.code() == ENXIO) return;
  // An image may have no /dev.
  for (int fd = STDIN_FILENO; !device && fd <= STDERR_FILENO; ++fd) {
    if (SYS(tcgetpgrp, fd)) device = Fd::adopt(SYS(fcntl, fd, F_DUPFD_CLOEXEC, 0));
  }
  fd_ = std::move(device).value_or({});
}

bool Terminal::in_foreground() const {
  const Pid own = exists() ? ::getpgrp() : -1;
  if (own < 0 || SYS(tcgetpgrp, fd()).value_or(-1) != own) return false;
  // All groups outside this PID namespace show as 0. Even an empty read fails from the background.
  char nothing = 0;
  return own != 0 || SYS(read, fd(), &nothing, 0).code() != EIO;
}

int Terminal::lend() {
  if (!in_foreground()) return -1;
  lent_ = true;
  return fd();
}

void Terminal::lend_to(Pid group) {
  if (lend() >= 0) SYS(tcsetpgrp, fd(), group).ignore();
}

void Terminal::take_back() {
  if (!std::exchange(lent_, false)) return;
  // A group outside this PID namespace cannot be named, so podinit needs one of its own.
  if (::getpgrp() == 0) SYS(setpgid, 0, 0).ignore();
  SYS(tcsetpgrp, fd(), ::getpgrp()).ignore();
}

}  // namespace podinit
