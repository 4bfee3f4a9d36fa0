// One attempt at an exec: target. The command joins the caller's process group, so that both can be killed at once.
#pragma once

#include "launch/spawn.h"
#include "wait/probe_result.h"

namespace podinit {

// `terms` describes the launch except for its arguments. `result` is kept up to date, for an attempt that is killed.
void probe_command(Str line, Launch terms, ProbeResult& result);

}  // namespace podinit
