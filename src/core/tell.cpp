#include "core/tell.h"

namespace podinit {

void send_and_wake(Pid target, int signal, Actions& out) {
  out.signal(target, signal);
  out.signal(target, SIGCONT);
}

bool would_hear(const Process& process, int signal) {
  if (signal == SIGTERM || process.catches(signal)) return true;
  return !process.ignores(signal) && signal != SIGWINCH && signal != SIGURG && signal != SIGCONT;
}

void mark_told(Process& process, Micros now) {
  if (process.told()) return;
  process.was_deaf = process.ignores(SIGTERM);
  process.told_at = now;
}

void hang_up(Process& process, Actions& out) {
  if (process.shell != Shell::interactive || process.hung_up) return;
  process.hung_up = true;
  send_and_wake(process.pid, SIGHUP, out);
}

}  // namespace podinit
