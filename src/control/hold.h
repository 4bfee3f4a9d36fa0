// When a hold begins, why, and for how long.
#pragma once

#include "config/config.h"

namespace podinit {

// The moments at which a hold can begin.
enum class HoldReason : std::uint8_t {
  before_start,
  unmet_dependency,
  failed_launch,
  timeout,
  failure,
  success,
  asked
};

bool asks_for_hold(HoldSet rules, HoldReason reason);

struct Hold {
  HoldReason reason = HoldReason::before_start;  // the last that came, held or not
  Micros ends_at = never;
  bool is_new = false;  // until the scan that notes what the command left
  bool passed_before_start = false;
};

}  // namespace podinit
