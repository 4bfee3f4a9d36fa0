// Puts what the state machine has to say into words.
#pragma once

#include "os/log.h"
#include "run/actions.h"
#include "wait/prober.h"

namespace podinit {

class Messages {
 public:
  Messages(const Config& config, const ProcessTable& table, const Prober& prober, Log& log)
      : config_(config), table_(table), prober_(prober), log_(log) {}

  void say(Notice notice, std::int64_t value);
  void report(StopNotice notice, std::int64_t value, const Process* process);
  void report_dependency(std::size_t index);
  // Says so the first time only.
  void cannot_signal(Pid target);

 private:
  void name(const char* what, const Process& process, bool is_failure);
  void say_head_start(const Process& process, Micros length);
  void say_unmet();

  const Config& config_;
  const ProcessTable& table_;
  const Prober& prober_;
  Log& log_;
  int named_ = 0;  // since the last heading
  bool said_no_permission_ = false;
};

}  // namespace podinit
