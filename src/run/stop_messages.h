// Puts what a stop does, and why, into words.
#pragma once

#include "os/children.h"
#include "os/log.h"
#include "stop/stopper.h"

namespace podinit {

class StopMessages {
 public:
  StopMessages(const ProcessTable& table, Log& log) : table_(table), log_(log) {}

  // Around the list of those for whom a slow stop waits.
  void begin_naming(Micros taken);
  void end_naming();
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms);
  void report_time_up(bool shows_who);
  // Of another process than the command, whose status would otherwise be lost.
  void report_failure(Str name, const ChildChange& end);

 private:
  void say_signalled(const Record& process, const Verdict& verdict, const Terms& terms);
  void name(const char* what, const Record& process, const Verdict& verdict, const Terms& terms, bool is_failure);

  const ProcessTable& table_;
  Log& log_;
  int named_ = 0;  // since the last heading
  int failures_ = 0;
  bool named_unsignalled_child_ = false;
  bool said_head_start_ = false;
  bool said_last_call_ = false;
};

}  // namespace podinit
