// One attempt at a target. It blocks, so it runs in a child of its own.
#pragma once

#include "base/time.h"
#include "config/http_options.h"
#include "launch/spawn.h"
#include "wait/probe_result.h"

namespace podinit {

// `terms` describes a launch except for its arguments. `result` is kept up to date, for an attempt that is killed.
void probe(Str target, const HttpOptions& http, const Launch& terms, Micros reply_limit, ProbeResult& result);

}  // namespace podinit
