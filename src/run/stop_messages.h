// Puts what a stop does, and why, into words.
#pragma once

#include "os/children.h"
#include "os/log.h"
#include "stop/stopper.h"

namespace podinit {

class StopMessages {
 public:
  StopMessages(const ProcessTable& table, Log& log) : table_(table), log_(log) {}

  // One line, which names those that were reported as `still_here`. `cause` is as Inquiry gives it.
  void report_slow_stop(bool has_no_limit, Str cause);
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms);
  void report_time_up(bool shows_who);
  // Of another process than the command, whose status would otherwise be lost.
  void report_failure(Str name, const ChildChange& end);

 private:
  void say_signalled(const Record& process, const Verdict& verdict, const Terms& terms);
  void say_killed(const Record& process, const Verdict& verdict, const Terms& terms);
  void note_awaited(const Record& process, const Verdict& verdict, const Terms& terms);

  const ProcessTable& table_;
  Log& log_;
  Pages awaited_;  // the text that names them
  int awaited_count_ = 0;
  int killed_ = 0;
  int failures_ = 0;
  bool said_head_start_ = false;
  bool said_last_call_ = false;
};

}  // namespace podinit
