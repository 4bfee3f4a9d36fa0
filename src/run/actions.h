// All that the core can ask for. No action returns anything: an outcome comes back as an event.
#pragma once

#include "proc/table.h"

namespace podinit {

enum class Notice : std::uint8_t {
  requested,  // value: the signal
  delaying,   // value: how long
  timed_out,
  lingering,
  slow_stop,   // value: how long it has taken
  still_here,  // one for each process, after slow_stop
  killing,
  killed,  // one for each process, after killing
  no_permission,
  hold_began,
  hold_ended,
  retrying,
  dependency,  // value: the target's index
  gave_up_waiting,
};

class Actions {
 public:
  // As kill(2): a negative target is a group, and -1 is everyone.
  virtual void signal(Pid target, int signal) = 0;
  // Answered by `launched` or `launch_failed`.
  virtual void launch() = 0;
  // Brings the table up to date. Answered by `scanned`.
  virtual void scan() = 0;
  // Stops podinit itself, so that the shell that started it takes over. Has no effect where there is no such shell.
  virtual void suspend(int signal) = 0;
  virtual void take_terminal() = 0;
  // Starts an attempt at a dependency, or kills it. `probed` comes when it has ended.
  virtual void probe(std::size_t index) = 0;
  virtual void cancel_probe(std::size_t index) = 0;
  // Answered by `hold_file_read`.
  virtual void read_hold_file() = 0;
  virtual void say(Notice notice, std::int64_t value = 0, const Process* process = nullptr) = 0;

 protected:
  ~Actions() = default;
};

}  // namespace podinit
