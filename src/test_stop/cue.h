// When a tested stop is due: some time after the launch, or once a target is up.
#pragma once

#include "os/log.h"
#include "wait/prober.h"

namespace podinit {

class Cue final : private WaitActions {
 public:
  Cue(const Config& config, Log& log) : config_(config), log_(log) {}

  Result<> prepare();
  void begin(const Launch& terms);
  void cancel();
  // True if that child was an attempt at the target.
  bool on_reaped(Pid child);

  [[nodiscard]] Micros deadline() const { return std::min(due_at_, wait_.deadline()); }
  [[nodiscard]] Micros gives_up_at() const { return has_target() ? due_at_ : never; }
  // Tries the target when that is due.
  bool has_come(Micros now);
  [[nodiscard]] bool target_is_down() const { return has_target() && !wait_.all_met(); }

 private:
  void probe(std::size_t index) override;
  void cancel_probe(std::size_t index) override { prober_.cancel(index); }
  void report_dependency(std::size_t index) override { prober_.report(index, log_); }
  [[nodiscard]] bool has_target() const { return !config_.test_target.empty(); }

  Config config_;  // whose one target is that of the test
  Log& log_;
  Prober prober_{config_};
  Wait wait_{*this};
  Launch terms_;
  Micros due_at_ = never;
};

}  // namespace podinit
