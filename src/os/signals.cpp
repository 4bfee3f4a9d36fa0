#include "os/signals.h"

#include <sys/signalfd.h>

#include <algorithm>

#include "os/clock.h"

namespace podinit {
namespace {

// A write to a closed or overgrown stderr raises a signal that looks as if podinit had sent it to itself.
bool is_own(int signal, int code, int sender) {
  if (signal == SIGXCPU) return code == SI_KERNEL;
  return (signal == SIGPIPE || signal == SIGXFSZ) && code == SI_USER && sender == ::getpid();
}

}  // namespace

Result<> set_blocked_signals(SignalSet blocked) {
  return SYS_RAW(rt_sigprocmask, SIG_SETMASK, &blocked, nullptr, sizeof blocked);
}

Result<> reset_signal_actions(SignalSet signals) {
  const std::array<std::uint64_t, 4> default_action{};  // all zero, however the architecture lays it out
  for (int signal = 1; signal <= last_signal; ++signal) {
    if (signal == SIGKILL || signal == SIGSTOP || !has_signal(signals, signal)) continue;
    const Result<> reset = SYS_RAW(rt_sigaction, signal, default_action.data(), nullptr, sizeof(SignalSet));
    if (!reset && reset.code() != EINVAL) return reset;  // an emulator may keep some signals for itself
  }
  return {};
}

void suspend_self(int signal) {
  if (!set_blocked_signals(all_signals & ~signal_bit(signal))) return;
  SYS(kill, ::getpid(), signal).ignore();
  set_blocked_signals(all_signals).ignore();
}

int SignalQueue::take(SignalSet among, Micros timeout) {
  siginfo_t info;
  const Result<> taken = SYS_RAW(rt_sigtimedwait, &among, &info, Timeout(timeout).get(), sizeof among);
  if (const int* signal = taken.get()) return admit(*signal, info.si_code, info.si_pid);
  return taken.code() == EAGAIN || taken.code() == EINTR ? 0 : take_from_descriptor(among, timeout);
}

int SignalQueue::admit(int signal, int code, int sender) {
  from_terminal_ = code == SI_KERNEL;
  from_outside_ = code == SI_USER && sender == 0;
  return is_own(signal, code, sender) ? 0 : signal;
}

int SignalQueue::descriptor() {
  if (!descriptor_.is_open()) {
    descriptor_ =
        Fd::adopt(SYS_RAW(signalfd4, -1, &all_signals, sizeof all_signals, SFD_CLOEXEC | SFD_NONBLOCK)).value_or({});
  }
  return descriptor_.get();
}

// The second way to the same queue, for a sandbox that refuses the first.
int SignalQueue::take_from_descriptor(SignalSet among, Micros timeout) {
  if (descriptor() < 0) {
    sleep_for(std::min(timeout, 10 * millisecond));
    return has_signal(among, SIGCHLD) ? SIGCHLD : 0;
  }
  signalfd_siginfo info;
  SYS_RAW(signalfd4, descriptor_.get(), &among, sizeof among, 0).ignore();
  const bool taken = wait_for(descriptor_.get(), POLLIN, timeout) && SYS(read, descriptor_.get(), &info, sizeof info);
  SYS_RAW(signalfd4, descriptor_.get(), &all_signals, sizeof all_signals, 0).ignore();
  if (!taken) return 0;
  return admit(static_cast<int>(info.ssi_signo), info.ssi_code, static_cast<int>(info.ssi_pid));
}

}  // namespace podinit
