#include "wait/probe_result.h"

namespace podinit {

void ProbeResult::describe(Text& out) const {
  switch (kind) {
    case Kind::no_answer: return out.add("no answer");
    case Kind::cannot_try: out.add("cannot try: "); [[fallthrough]];
    case Kind::unreachable:
    case Kind::error: {
      const std::size_t start = out.size();
      out.format("{e}", {detail});
      out.data()[start] = to_lower(out.data()[start]);
      return;
    }
    case Kind::lookup_silent: return out.add("no answer to the name lookup");
    case Kind::lookup_failed: return out.add("the name lookup failed or timed out");
    case Kind::no_such_host: return out.add("no such host");
    case Kind::connect_silent: return out.add("connection timed out");
    case Kind::no_reply: return out.add("connected, but no reply in time");
    case Kind::closed: return out.add("connection closed with no reply");
    case Kind::not_http: return out.add("the reply is not HTTP");
    case Kind::http: return out.format("HTTP {}", {detail});
    case Kind::exited: return out.format("exit status {}", {detail});
    case Kind::met: return out.add("up");
  }
}

}  // namespace podinit
