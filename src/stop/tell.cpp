#include "stop/tell.h"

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

}  // namespace podinit
