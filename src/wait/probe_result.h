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
    handshake_silent,
    explained,  // by its words alone
    no_reply,
    closed,
    other_protocol,
    not_ready,
    http,        // detail: the status
    exited,      // detail: the status
    redirected,  // detail: the status. Never the last word of an attempt.
    met,         // any words are a warning
  };

  Kind kind = Kind::no_answer;
  std::uint16_t detail = 0;
  std::array<char, 320> words_room{};

  static ProbeResult with(Kind kind, int detail);
  static ProbeResult saying(Kind kind, const char* pattern, Args args = {});

  // What follows the kind's own description. They may come from a server or a command, and are not escaped.
  [[nodiscard]] Str words() const;
  void add_words(const char* pattern, Args args = {});

  [[nodiscard]] bool is_met() const { return kind == Kind::met; }
  bool operator==(const ProbeResult&) const = default;

  // "connection refused", "HTTP 404"
  void describe(Text& out) const;
};

}  // namespace podinit
