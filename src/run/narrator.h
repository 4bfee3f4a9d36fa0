// Puts what the core has to say into words.
#pragma once

#include "os/log.h"
#include "run/actions.h"
#include "wait/prober.h"

namespace podinit {

class Narrator {
 public:
  Narrator(const Config& config, const Census& census, const Prober& prober, Log& log)
      : config_(config), census_(census), prober_(prober), log_(log) {}

  void say(Notice notice, std::int64_t value, const Process* process);
  // Says so the first time only.
  void cannot_signal(Pid target);

 private:
  void name(const char* what, const Process& process, bool is_failure);
  void say_dependency(std::size_t index);
  void say_unmet();

  const Config& config_;
  const Census& census_;
  const Prober& prober_;
  Log& log_;
  int named_ = 0;  // since the last heading
  bool said_forbidden_ = false;
};

}  // namespace podinit
