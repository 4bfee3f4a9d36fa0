// What podinit would do with a container's processes on a stop request. podinit's own state machine decides that. This
// only plays the processes' part: one with no handler dies, and a trap ends its script once it can run.
#pragma once

#include <functional>

#include "config/config.h"
#include "plugin/check/snapshot.h"

namespace plugin {

struct Forecast {
  bool ends_in_time = false;
  const Seen* left = nullptr;         // the oldest process that is still there otherwise
  const Seen* behind_trap = nullptr;  // a foreground command that keeps a trap from running until then
  const Seen* awaited = nullptr;      // a job that a trap may wait for, and may not signal
};

// Whether a program that takes the signal ends by it, and takes its children with it.
using Heeds = std::function<bool(const Seen& program, int signal)>;

Forecast forecast_stop(const Snapshot& snapshot, const Seen& init, podinit::Config config, int signal,
                       podinit::Micros time_left, const Heeds& heeds);

// The same processes, with podinit put before the first as inject would do.
Snapshot with_podinit(const Snapshot& snapshot, const Seen& first);

}  // namespace plugin
