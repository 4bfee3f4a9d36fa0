// One attempt at a target that is no command. It blocks, so it runs in a child of its own.
#pragma once

#include "config/target.h"
#include "wait/probe_result.h"

namespace podinit {

// `progress` is kept up to date with what to report if the attempt is killed.
ProbeResult probe(const Target& target, ProbeResult& progress);

}  // namespace podinit
