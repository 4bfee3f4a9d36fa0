// --test-stop plays the runtime: it says when to ask for the stop and when the grace period is over, and then reports.
#pragma once

#include "control/state.h"
#include "os/log.h"
#include "test_stop/story.h"
#include "wait/prober.h"

namespace podinit {

class Rehearsal final : private WaitActions {
 public:
  enum class Cue : std::uint8_t { none, request, kill };

  Rehearsal(const Config& config, Log& log) : config_(config), log_(log) {}

  Result<> prepare();
  void on_launched(const Launch& terms);
  // True if that child was an attempt at the target.
  bool on_reaped(Pid child);

  // When a cue may next be due.
  [[nodiscard]] Micros deadline() const { return std::min(cue_at_, wait_.deadline()); }
  // After every turn of the loop.
  Cue take_cue(const RunState& state);

  // Writes the report, and returns the exit status. `status` is the run's, which stands if nothing was launched.
  int conclude(int status);

  Story story;

 private:
  void probe(std::size_t index) override;
  void cancel_probe(std::size_t index) override { prober_.cancel(index); }
  void report_dependency(std::size_t index) override;
  [[nodiscard]] bool has_target() const { return !config_.test_target.empty(); }

  Config config_;  // whose one target is that of the test
  Log& log_;
  Prober prober_{config_};
  Wait wait_{*this};
  Launch terms_;  // with no arguments until the launch
  Pages storage_;
  Micros cue_at_ = never;
};

}  // namespace podinit
