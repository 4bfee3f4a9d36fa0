// Puts what a stop does, and why, into words.
#pragma once

#include "os/log.h"
#include "stop/stopper.h"

namespace podinit {

// Why a process gets its signal now, or has had none so far.
const char* words_for(Reason reason);

class StopMessages {
 public:
  StopMessages(const ProcessTable& table, Log& log) : table_(table), log_(log) {}

  // Around the list of those for whom a slow stop waits.
  void begin_naming(Micros taken);
  void end_naming();
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms);
  void report_time_up(bool shows_who);

 private:
  void say_signalled(const Record& process, const Verdict& verdict, const Terms& terms);
  void name(const char* what, const Record& process, const Verdict& verdict, const Terms& terms, bool is_failure);

  const ProcessTable& table_;
  Log& log_;
  int named_ = 0;  // since the last heading
  bool named_unsignalled_child_ = false;
  bool said_head_start_ = false;
  bool said_last_call_ = false;
};

}  // namespace podinit
