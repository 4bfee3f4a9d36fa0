// --probe: one attempt at each target, for a HEALTHCHECK or an exec probe.
#pragma once

#include "config/config.h"
#include "os/log.h"

namespace podinit {

// Returns 0, or 1 after one line with the reasons. All signals must be blocked already.
int check_health(const Config& config, char** environment, Log& log);

}  // namespace podinit
