// How PostgreSQL and Redis are asked whether they take clients. No password is sent.
#pragma once

#include <optional>

#include "config/target.h"
#include "wait/probe_result.h"

namespace podinit {

void write_postgres_request(const Target& target, Text& out);

inline constexpr Str redis_request = "*1\r\n$4\r\nPING\r\n";

// What the start of a reply amounts to; nothing while it is too short to tell, unless that is `all` there will be.
std::optional<ProbeResult> judge_postgres_reply(Str reply, bool all);
std::optional<ProbeResult> judge_redis_reply(Str reply, bool all);

}  // namespace podinit
