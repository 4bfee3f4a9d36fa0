// One attempt at a server: its names are looked up, all their addresses are tried at once, and redirects are followed.
#pragma once

#include "base/time.h"
#include "config/target.h"
#include "wait/probe_result.h"

namespace podinit {

// `result` is kept up to date, for an attempt that is killed. `reply_limit` is for each request, with its connection.
void probe_network(Target target, Micros reply_limit, ProbeResult& result);

}  // namespace podinit
