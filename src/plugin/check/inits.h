// Knows a container init among processes, and what its options make it do with a signal.
#pragma once

#include "config/config.h"
#include "plugin/check/snapshot.h"

namespace plugin {

// A forwarder passes a signal on, and ends when its child does: tini, dumb-init or catatonit.
enum class Init : std::uint8_t { none, forwarder, podinit };

Init init_of(const Seen& process);

struct InitPlan {
  int sends = 0;  // 0 if it drops the signal
  podinit::SignalTo to = podinit::SignalTo::child;
  bool pauses = false;
  // The rest is for podinit alone.
  bool is_request = false;
  podinit::Micros delay = 0;
  podinit::Micros head_start = 0;
  podinit::Micros drain = 0;
  podinit::Micros kills_after = podinit::never;
};

InitPlan plan_of_init(const Seen& init, int signal, Words environment);

}  // namespace plugin
