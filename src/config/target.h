// What --wait-for and --probe take.
#pragma once

#include "base/text.h"

namespace podinit {

inline constexpr std::size_t longest_target = 2048;

// The parts point into the text that was parsed.
struct Target {
  enum class Kind : std::uint8_t { tcp, http, postgres, redis, dns, unix_socket, file, exec };
  enum class Tls : std::uint8_t { none, verified, unverified };

  Kind kind = Kind::tcp;
  Tls tls = Tls::none;
  std::uint16_t port = 0;
  Str credentials;  // USER:PASSWORD, percent-encoded
  Str authority;    // HOST[:PORT] as it was written
  Str host;         // as it was written, but for brackets
  Str path;         // of a URL, with its query; of a file; or the command line

  // As the resolver takes it or, for PostgreSQL, the folder of the server's socket.
  void add_host(Text& out) const;
  // The value of NAME= in the query, percent-encoded; empty if there is none.
  [[nodiscard]] Str parameter(Str name) const;
};

// Null for a good target. For a bad one, what is accepted.
const char* parse_target(Str text, Target& target);

// A target, good or bad, without its credentials, query or arguments.
void add_redacted(Text& out, Str target);

// Takes the next target off a comma-separated list. A URL may keep a comma in its query or credentials.
Str take_target(Str& list);

}  // namespace podinit
