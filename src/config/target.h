// What --wait-for and --probe take.
#pragma once

#include "base/text.h"
#include "config/http_options.h"
#include "config/url.h"

namespace podinit {

inline constexpr std::size_t longest_target = 2048;

struct Endpoint {
  Str host;  // as it was written, but for brackets
  std::uint16_t port = 0;

  // As the resolver takes it or, for PostgreSQL, the folder of the server's socket.
  void add_host(Text& out) const;
};

// The parts point into the text that was parsed. The path of a file or socket, and a command line, are in `path`.
struct Target : Url {
  enum class Kind : std::uint8_t { tcp, http, postgres, redis, dns, unix_socket, file, exec };
  enum class Tls : std::uint8_t { none, verified, unverified };

  static constexpr std::size_t most_hosts = 16;

  Kind kind = Kind::tcp;
  Tls tls = Tls::none;
  Str scheme;                                  // as it was written, with its ://
  std::array<Endpoint, most_hosts> endpoints;  // any of which may answer
  std::size_t host_count = 0;
  const HttpOptions* http = nullptr;
  bool sends_headers = true;

  [[nodiscard]] std::span<const Endpoint> hosts() const { return std::span(endpoints).first(host_count); }
  // For the kinds that have one host.
  [[nodiscard]] Str host() const { return endpoints[0].host; }
  [[nodiscard]] std::uint16_t port() const { return endpoints[0].port; }
};

struct Scheme {
  Str name;
  Target::Kind kind = Target::Kind::tcp;
  Target::Tls tls = Target::Tls::none;
  std::uint16_t port = 0;  // where the URL names none; 0 for one that is no service's

  [[nodiscard]] bool takes_host_list() const {
    return kind == Target::Kind::postgres || (kind == Target::Kind::tcp && port != 0);
  }
};

// `name` may have a +driver.
std::optional<Scheme> find_scheme(Str name);

// Null for a good target. For a bad one, what is accepted.
const char* parse_target(Str text, Target& target);

// What cannot be a secret in a target, good or bad. False if that leaves little more than its scheme.
bool add_shown(Text& out, Str text);

}  // namespace podinit
