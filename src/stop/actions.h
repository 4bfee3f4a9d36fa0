// What a stop can ask of the system.
#pragma once

#include "proc/table.h"

namespace podinit {

enum class StopNotice : std::uint8_t {
  head_start_ended,  // value: how long it was; the process is the first to be signalled for that reason
  ignored_signal,    // the same, for one that gets SIGTERM since it ignores the request's signal
  slow,              // value: how long the stop has taken
  still_here,        // one for each process, after `slow`
  killing,
  killed,  // one for each process, after `killing`
};

class StopActions {
 public:
  // As kill(2): a negative target is a group, and -1 is everyone.
  virtual void signal(Pid target, int signal) = 0;
  // Brings one entry of the table up to date. False if that process has ended.
  virtual bool refresh(Process& process) = 0;
  virtual void report(StopNotice notice, std::int64_t value, const Process* process) = 0;

 protected:
  ~StopActions() = default;
};

}  // namespace podinit
