// Puts what the state machine has to say into words.
#pragma once

#include "os/log.h"
#include "run/actions.h"
#include "wait/prober.h"

namespace podinit {

class Messages {
 public:
  Messages(const Config& config, const Prober& prober, Log& log) : config_(config), prober_(prober), log_(log) {}

  void say(Notice notice, std::int64_t value);
  // Says so the first time only.
  // `cause` is as Inquiry gives it.
  void say_timed_out(Str cause);
  void cannot_signal(Pid target);

 private:
  void say_unmet();

  const Config& config_;
  const Prober& prober_;
  Log& log_;
  bool said_no_permission_ = false;
};

}  // namespace podinit
