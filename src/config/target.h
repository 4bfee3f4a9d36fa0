// What --wait-for and --probe take.
#pragma once

#include "base/text.h"
#include "config/http_options.h"
#include "config/url.h"

namespace podinit {

inline constexpr std::size_t longest_target = 2048;
inline constexpr std::size_t longest_redirect = 8192;

inline constexpr const char* few_hosts = "at most 16 hosts";

// 0 for what is no port.
inline std::uint16_t port_in(Str digits) {
  return static_cast<std::uint16_t>(parse_unsigned(digits, 65535).value_or(0));
}

struct Endpoint {
  Str host;  // as it was written, except for brackets
  std::uint16_t port = 0;

  // As the resolver takes it, or a path: MySQL's socket, or the folder of PostgreSQL's.
  void add_host(Text& out) const;
  [[nodiscard]] bool is_path() const { return host.starts_with('/') || equal_any_case(first(host, 3), "%2f"); }
};

// The parts point into the text that was parsed. The path of a file or socket, and a command line, are in `path`.
struct Target : Url {
  enum class Kind : std::uint8_t { tcp, http, postgres, redis, mysql, dns, unix_socket, file, exec };
  enum class Tls : std::uint8_t { none, verified, unverified };

  static constexpr std::size_t most_hosts = 16;

  Kind kind = Kind::tcp;
  Tls tls = Tls::none;
  Str scheme;                                  // as it was written, with its ://
  std::array<Endpoint, most_hosts> endpoints;  // any of which may answer
  std::size_t host_count = 0;
  bool names_host = true;  // a PostgreSQL URL need not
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
    return port != 0 && kind != Target::Kind::http && kind != Target::Kind::redis;
  }
};

// `name` may have a +driver.
std::optional<Scheme> find_scheme(Str name);

// Null for a good target. For a bad one, what is accepted.
const char* parse_target(Str text, Target& target, std::size_t longest = longest_target);

// What cannot be a secret in a target, good or bad. False if that leaves little more than its scheme.
bool add_shown(Text& out, Str text);

}  // namespace podinit
