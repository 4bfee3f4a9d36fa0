// Where a run stands, as far as the verbs and their answers need to know.
#pragma once

#include "control/hold.h"
#include "control/request.h"
#include "proc/process.h"

namespace podinit {

enum class Phase : std::uint8_t {
  starting,
  waiting,
  running,
  lingering,  // --wait-all: the command has succeeded, and what it left runs on
  paused,
  held,
  draining,  // before the exit, or before a retry
  done,
};

struct RunState {
  Phase phase = Phase::starting;
  HoldReason hold_reason = HoldReason::before_start;
  Pid command = 0;  // while it is not reaped
  std::optional<int> exit_status;
  Micros limit = never;  // when the hold, --wait-timeout, --timeout or --grace runs out
  bool retrying = false;
  bool stopping = false;
  bool stop_requested = false;
  bool stops_for_hold = false;

  [[nodiscard]] bool is_waiting() const { return phase == Phase::waiting || retrying; }

  [[nodiscard]] bool accepts(Verb verb) const {
    switch (verb) {
      case Verb::status:
      case Verb::shell:
      case Verb::live: return true;
      case Verb::hold: return stops_for_hold || phase == Phase::held || phase == Phase::waiting || accepts(Verb::ready);
      case Verb::retry: return phase == Phase::held && hold_reason != HoldReason::before_start;
      case Verb::run:
      case Verb::resume:
      case Verb::exit: return phase == Phase::held;
      case Verb::ready: break;
    }
    return (phase == Phase::running || phase == Phase::lingering) && !stopping;
  }
};

}  // namespace podinit
