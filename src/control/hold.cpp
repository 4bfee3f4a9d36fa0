#include "control/hold.h"

namespace podinit {

bool asks_for_hold(HoldSet rules, Moment moment) {
  switch (moment) {
    case Moment::before_start: return (rules & hold_before) != 0;
    case Moment::success: return (rules & hold_exit) != 0;
    case Moment::unmet_dependency:
    case Moment::failed_launch:
    case Moment::timeout:
    case Moment::failure: break;
  }
  return (rules & (hold_failure | hold_exit)) != 0;
}

}  // namespace podinit
