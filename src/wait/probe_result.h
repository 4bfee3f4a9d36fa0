// What one attempt at a dependency found.
#pragma once

#include "base/text.h"

namespace podinit {

struct ProbeResult {
  // Of several addresses, the one that got furthest down this list speaks for all.
  enum class Kind : std::uint8_t {
    no_answer,
    cannot_try,  // detail: errno
    lookup_silent,
    lookup_failed,
    no_such_host,
    unreachable,  // detail: errno
    connect_silent,
    error,  // detail: errno
    no_reply,
    closed,
    not_http,
    http,    // detail: the status
    exited,  // detail: the status
    met,
  };

  Kind kind = Kind::no_answer;
  std::uint16_t detail = 0;

  static ProbeResult with(Kind kind, int detail) { return {kind, static_cast<std::uint16_t>(detail)}; }
  [[nodiscard]] bool is_met() const { return kind == Kind::met; }
  bool operator==(const ProbeResult&) const = default;

  // "connection refused", "HTTP 404"
  void describe(Text& out) const;
};

}  // namespace podinit
