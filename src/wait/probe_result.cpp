#include "wait/probe_result.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

void describe_kind(Kind kind, int detail, Text& out) {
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
    case Kind::handshake_silent: return out.add("connected, but the TLS handshake did not finish in time");
    case Kind::explained: return;
    case Kind::no_reply: return out.add("connected, but no reply in time");
    case Kind::closed: return out.add("connection closed with no reply");
    case Kind::other_protocol: return out.add("the reply is not ");
    case Kind::not_ready: return out.add("not ready: ");
    case Kind::http:
    case Kind::redirected: return out.format("HTTP {}", {detail});
    case Kind::exited: return out.format("exit status {}", {detail});
    case Kind::met: return out.add("up");
  }
}

}  // namespace

ProbeResult ProbeResult::with(Kind kind, int detail) { return {kind, static_cast<std::uint16_t>(detail)}; }

ProbeResult ProbeResult::saying(Kind kind, const char* pattern, Args args) {
  ProbeResult result = with(kind, 0);
  result.add_words(pattern, args);
  return result;
}

// A child writes them, so podinit does not count on the NUL.
Str ProbeResult::words() const {
  Str room(words_room.data(), words_room.size() - 1);
  return take_until(room, '\0');
}

void ProbeResult::add_words(const char* pattern, Args args) {
  Text(std::span(words_room).subspan(words().size())).format(pattern, args);
}

void ProbeResult::describe(Text& out) const {
  describe_kind(kind, detail, out);
  out.add(words());
}

}  // namespace podinit
