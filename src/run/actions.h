// All that the state machine can ask for. An outcome comes back as an event.
#pragma once

#include "stop/stopper.h"
#include "wait/wait.h"

namespace podinit {

enum class Notice : std::uint8_t {
  requested,  // value: the signal
  delaying,   // value: how long
  timed_out,
  lingering,
  slow,       // the processes follow
  named_all,  // after those; value: whether the stop has no time limit
  hold_began,
  hold_ended,  // value: the signal of the request that ended it, or 0
  retrying,
  gave_up_waiting,
};

class Actions : public StopActions, public WaitActions {
 public:
  // Answered by `launched` or `launch_failed`.
  virtual void launch() = 0;
  // Brings the table up to date. Answered by `scanned`.
  virtual void scan(Scope scope) = 0;
  // Suspends podinit itself. Any signal but SIGSTOP has no effect where no shell could resume it.
  virtual void suspend(int signal) = 0;
  virtual void take_terminal() = 0;
  // Answered by `hold_file_read`.
  virtual void read_hold_file() = 0;
  virtual void say(Notice notice, std::int64_t value = 0) = 0;

 protected:
  ~Actions() = default;
};

}  // namespace podinit
