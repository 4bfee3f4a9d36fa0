// The little of HTTP that a probe needs: one request, and the status of the reply.
#pragma once

#include <optional>

#include "config/target.h"
#include "wait/probe_result.h"

namespace podinit {

void write_http_request(const Target& target, Text& out);

// What the start of a reply amounts to; nothing while it is too short to tell. Interim (1xx) replies are skipped.
std::optional<ProbeResult> judge_http_reply(Str reply);

}  // namespace podinit
