// Says why the command did not start, or what it died of.
#pragma once

#include "launch/spawn.h"
#include "os/children.h"
#include "os/log.h"

namespace podinit {

void report_failed_launch(const Launch& launch, Error error, Log& log);

class ExitReporter {
 public:
  explicit ExitReporter(Log& log) : log_(log) {}

  // Notes the OOM kills that the cgroup counted before this run.
  void before_launch(bool is_init);
  void after_launch(const Spawned& child) { confirmed_ = child.confirmed; }

  // From the command's directory. `expected` says that podinit or the terminal sent the signal that it died of.
  void examine(const Launch& launch, const ChildChange& end, bool expected);

 private:
  Log& log_;
  std::uint64_t oom_kills_ = 0;
  bool confirmed_ = true;
  bool has_launched_ = false;
};

// The program's name, without what would be arguments if a whole command line was given as one word.
Str program_name(char* const* command);

}  // namespace podinit
