#include "control/hold.h"

namespace podinit {

bool asks_for_hold(HoldSet rules, HoldReason reason) {
  switch (reason) {
    case HoldReason::before_start: return (rules & hold_before) != 0;
    case HoldReason::asked: return true;
    case HoldReason::success: return (rules & hold_exit) != 0;
    case HoldReason::unmet_dependency:
    case HoldReason::failed_launch:
    case HoldReason::timeout:
    case HoldReason::failure: break;
  }
  return (rules & (hold_failure | hold_exit)) != 0;
}

}  // namespace podinit
