// Applies the confinement options, once and before anything runs, and keeps what each later launch needs.
#pragma once

#include "config/config.h"
#include "confine/plan.h"
#include "os/environment.h"
#include "os/log.h"
#include "os/signals.h"

namespace podinit {

class Confiner {
 public:
  Confiner(const Config& config, char** environment, Log& log)
      : config_(config), log_(log), environment_(environment) {}

  // 0, or else the status with which to exit at once; the reason is logged.
  [[nodiscard]] int confine(SignalQueue& signals);

  [[nodiscard]] char** environment() const { return environment_; }
  [[nodiscard]] Confinement confinement() const { return confinement_; }

  // When nothing more will be launched.
  void release();

 private:
  ConfineOptions read_options(std::span<Id> groups, Text& error);
  Account read_account(std::span<Id> groups, Text& error);
  // The stop signal that cut it short, or 0.
  Result<> compile(CapSet bounding, SignalQueue& signals, Text& error);
  Result<> apply(SignalQueue& signals, Text& error);

  const Config& config_;
  Log& log_;
  char** environment_;
  Confinement confinement_;
  ChangedEnvironment variables_;
  Pages filter_;
};

}  // namespace podinit
