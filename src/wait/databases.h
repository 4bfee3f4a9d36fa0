// How PostgreSQL and Redis are asked whether they take clients.
#pragma once

#include <optional>

#include "config/target.h"
#include "wait/probe_result.h"

namespace podinit {

// PostgreSQL says so before it asks for a password, and gets none. Redis says so only afterwards.
void write_postgres_request(const Target& target, Text& out);
void write_redis_request(const Target& target, Text& out);

// What the start of a reply amounts to; nothing while it is too short to tell, unless that is `all` there will be.
std::optional<ProbeResult> judge_postgres_reply(Str reply, bool all);
std::optional<ProbeResult> judge_redis_reply(const Target& target, Str reply, bool all);

}  // namespace podinit
