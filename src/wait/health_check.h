// --probe: one attempt at each target, for a HEALTHCHECK or an exec probe.
#pragma once

#include "config/config.h"
#include "os/log.h"
#include "wait/prober.h"

namespace podinit {

// One attempt at each of the prober's first `count` targets, side by side. It reaps any child that ends meanwhile.
void try_each(Prober& prober, std::size_t count, const Launch& terms, Micros limit = Wait::attempt_limit,
              Micros reply_limit = Prober::usual_reply_limit);

// Returns 0, or 1 after one line with the reasons. All signals must be blocked already.
int check_health(const Config& config, char** environment, Log& log);

}  // namespace podinit
