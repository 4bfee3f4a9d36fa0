// podinit has no signal handler. Every signal stays blocked, and is taken from the kernel's queue as an event.
#pragma once

#include "base/signals.h"
#include "base/time.h"
#include "os/file.h"

namespace podinit {

inline constexpr SignalSet all_signals = ~SignalSet{0};

Result<> set_blocked_signals(SignalSet blocked);

// An ignored signal would stay so in the command, and an ignored SIGCHLD would lose its exit status.
Result<> reset_signal_actions(SignalSet signals = all_signals);

// Stops this process as a job-control signal does. Returns at once where the kernel knows of no shell to resume it.
void suspend_self(int signal);

class SignalQueue {
 public:
  // The next of these signals, waiting up to `timeout`; 0 if none came. Those that podinit caused itself are skipped.
  int take(SignalSet among, Micros timeout);

  // Of the last one taken: whether it came from the terminal (a key or a resize), and not from kill(2).
  [[nodiscard]] bool from_terminal() const { return from_terminal_; }
  // Whether a process outside the PID namespace sent it. The kernel gives such a sender no pid.
  [[nodiscard]] bool from_outside() const { return from_outside_; }

  // Readable while a signal waits, for a loop that has other descriptors to watch; -1 if there is none to be had.
  int descriptor();
  [[nodiscard]] bool has_descriptor() const { return descriptor_.is_open(); }

 private:
  int admit(int signal, int code, int sender);
  int take_from_descriptor(SignalSet among, Micros timeout);

  Fd descriptor_;
  bool from_terminal_ = false;
  bool from_outside_ = false;
};

}  // namespace podinit
