// Puts what the core has to say into words.
#pragma once

#include "core/actions.h"
#include "os/log.h"

namespace podinit {

class Narrator {
 public:
  Narrator(const Config& config, const Census& census, Log& log) : config_(config), census_(census), log_(log) {}

  void say(Notice notice, std::int64_t value, const Process* process);
  // Says so the first time only.
  void cannot_signal(Pid target);

 private:
  void name(const char* what, const Process& process);

  const Config& config_;
  const Census& census_;
  Log& log_;
  int named_ = 0;  // since the last heading
  bool said_forbidden_ = false;
};

}  // namespace podinit
