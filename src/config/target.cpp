#include "config/target.h"

#include <algorithm>

#include "config/target_query.h"
#include "config/values.h"

namespace podinit {
namespace {

using Kind = Target::Kind;
using Tls = Target::Tls;

constexpr const char* any_target =
    "HOST:PORT, /PATH, exec:COMMAND, or a URL of http, https, https+insecure, postgres, redis, rediss, valkey, "
    "mysql, mariadb, sqlserver, mongodb, amqp, amqps, nats, kafka, tcp, dns, unix or file";
constexpr const char* one_target = "one target; repeat --wait-for for each";
constexpr const char* good_port = "a port from 1 to 65535";
constexpr const char* short_socket_path = "a socket path of at most 107 bytes";
constexpr std::size_t longest_socket_path = 107;

// A row holds no pointer, and so costs a static PIE no relocation.
struct SchemeRow {
  std::array<char, 12> name;
  Kind kind;
  std::uint16_t port = 0;
};

constexpr std::array<SchemeRow, 20> schemes{{
    {{"tcp"}, Kind::tcp},
    {{"dns"}, Kind::dns},
    {{"unix"}, Kind::unix_socket},
    {{"file"}, Kind::file},
    {{"http"}, Kind::http, 80},
    {{"https"}, Kind::http, 443},
    {{"postgres"}, Kind::postgres, 5432},
    {{"postgresql"}, Kind::postgres, 5432},
    {{"redis"}, Kind::redis, 6379},
    {{"rediss"}, Kind::redis, 6379},
    {{"valkey"}, Kind::redis, 6379},
    {{"valkeys"}, Kind::redis, 6379},
    {{"mysql"}, Kind::mysql, 3306},
    {{"mariadb"}, Kind::mysql, 3306},
    {{"sqlserver"}, Kind::tcp, 1433},
    {{"mongodb"}, Kind::tcp, 27017},
    {{"amqp"}, Kind::tcp, 5672},
    {{"amqps"}, Kind::tcp, 5671},
    {{"nats"}, Kind::tcp, 4222},
    {{"kafka"}, Kind::tcp, 9092},
}};

const char* read_authority(const Scheme& scheme, Target& target) {
  if (contains(target.authority, ',') && !scheme.takes_host_list()) {
    return scheme.port != 0 ? "a URL with one host" : one_target;
  }
  Str list = target.authority;
  do {
    const std::optional<HostAndPort> one = split_host(take_until(list, ','));
    if (!one) return "HOST:PORT, with an IPv6 address in brackets; in a password, / ? # and @ are %2F %3F %23 and %40";
    if (scheme.kind == Kind::dns && !one->port.empty()) return "dns://NAME, with no port";
    if (target.host_count == Target::most_hosts) return few_hosts;
    target.endpoints[target.host_count++] = {one->host, one->port.empty() ? scheme.port : port_in(one->port)};
  } while (!list.empty());
  return nullptr;
}

const char* check_endpoints(const Target& target) {
  for (const Endpoint& endpoint : target.hosts()) {
    FixedText<255> host;
    endpoint.add_host(host);
    const bool is_name = is_made_of(host.view(), std::ranges::count(host.view(), ':') > 1 ? ":.%-_" : ".-_");
    const bool is_socket = (target.kind == Kind::postgres || target.kind == Kind::mysql) && endpoint.is_path();
    const std::size_t room = longest_socket_path - (target.kind == Kind::postgres ? Str("/.s.PGSQL.65535").size() : 0);
    if (is_socket && host.size() > room) return short_socket_path;
    if (host.overflowed() || !(is_name || is_socket)) {
      return target.scheme.empty() ? any_target : "a URL with a host name or address";
    }
    if (endpoint.port == 0 && target.kind != Kind::dns) {
      return target.scheme.empty() && target.authority == endpoint.host ? any_target : good_port;
    }
  }
  return nullptr;
}

// It would not be waited for, and its password might be sent to this one. A query for HTTP may hold any URL.
bool holds_another(Str text, const Scheme& scheme, const Url& url) {
  if (scheme.kind == Kind::http) text = url.path;
  const bool lists_urls = skip(text, text.find_first_of(",;")).find("://") != Str::npos;
  return (lists_urls && !url.query.starts_with(';')) || (scheme.kind != Kind::http && contains(url.path, ','));
}

const char* parse_service(Str text, const Scheme& scheme, Target& target) {
  const bool has_properties = scheme.name == "sqlserver";
  if (std::ranges::any_of(text, [&](char c) { return is_control(c) || (c == ' ' && !has_properties); })) {
    return "a URL with no blank or control character; write a blank as %20";
  }
  const Syntax syntax = has_properties ? Syntax::properties : Syntax::database;
  static_cast<Url&>(target) = split_url(text, scheme.kind == Kind::http ? Syntax::web : syntax);
  if (holds_another(text, scheme, target)) return one_target;
  const char* fault = read_authority(scheme, target);
  if (fault == nullptr && scheme.kind != Kind::http) fault = follow_query(scheme, target);
  return fault != nullptr ? fault : check_endpoints(target);
}

const char* parse_host(Str text, const Scheme& scheme, Target& target) {
  if (contains(text, '@')) return "a host with no user or password, or a URL such as mysql://";
  if (text.ends_with('/')) text.remove_suffix(1);
  if (contains(text, '/')) return "HOST:PORT with no path, or a URL with its scheme, such as http://";
  target.authority = text;
  const char* fault = read_authority(scheme, target);
  return fault != nullptr ? fault : check_endpoints(target);
}

const char* parse_command(Str line) {
  if (Str rest = line; contains(take_word(rest), '=')) {
    return "exec:COMMAND; for a variable, write exec:env NAME=VALUE COMMAND";
  }
  FixedText<2> unused;
  return split_words(line, unused) > 0 ? nullptr : "exec:COMMAND, with every quote closed";
}

}  // namespace

void Endpoint::add_host(Text& out) const {
  if (is_path() || !contains(host, ':')) return add_percent_decoded(out, host);
  Str zone = host;
  out.add(take_until(zone, '%'));
  if (zone.size() > 2) take_prefix(zone, "25");  // a URL has %25 for the % before a zone
  if (!zone.empty()) out.format("%{}", {zone});
}

std::optional<Scheme> find_scheme(Str name) {
  Str driver = name;
  name = take_until(driver, '+');
  // Dropping such a driver would send the password in the clear, or lead to the wrong port.
  const FixedText<16> with_tls("{}s", {name});
  if (is_one_of("ssl tls", driver) && is_one_of("http redis valkey amqp", name)) name = with_tls.view();
  for (const SchemeRow& row : schemes) {
    if (!equal_any_case(row.name.data(), name)) continue;
    const Tls tls = equal_any_case(driver, "insecure") ? Tls::unverified : Tls::verified;
    return Scheme{row.name.data(), row.kind, is_one_of("https rediss valkeys", name) ? tls : Tls::none, row.port};
  }
  return std::nullopt;
}

const char* parse_target(Str text, Target& target, std::size_t longest) {
  target = {};
  Str rest = text;
  Scheme scheme;
  if (take_prefix_any_case(rest, "exec:")) {
    scheme.kind = Kind::exec;
  } else if (text.starts_with('/')) {
    scheme.kind = Kind::file;
  } else if (const std::optional<Str> name = take_scheme(rest)) {
    scheme = find_scheme(*name).value_or(Scheme{});
  }
  target.scheme = first(text, text.size() - rest.size());
  target.kind = scheme.kind;
  target.tls = scheme.tls;
  if (text.size() > longest) return "a target of at most 2048 bytes";
  if (text.starts_with('$')) return "a target, and not the name of a variable; nothing has expanded it";
  if (scheme.port != 0) return parse_service(rest, scheme, target);
  if (scheme.kind == Kind::tcp || scheme.kind == Kind::dns) {
    return scheme.name.empty() && text.find("://") != Str::npos ? any_target : parse_host(rest, scheme, target);
  }
  target.path = scheme.kind == Kind::unix_socket ? take_until(rest, '?') : rest;
  rest = target.path;
  if (scheme.kind == Kind::exec) return parse_command(rest);
  if (scheme.kind == Kind::unix_socket && rest.size() > longest_socket_path) return short_socket_path;
  return rest.starts_with('/') ? nullptr : any_target;
}

bool add_shown(Text& out, Str text) {
  Target target;
  const bool is_good = parse_target(text, target) == nullptr;
  out.add(target.scheme);
  if (target.kind == Kind::exec) return out.add(program_word(target.path)), true;
  // A path may be a URL that has lost its scheme, and may have settings where a query should be.
  if (is_good && !target.is_ambiguous && !(contains(target.path, ':') && contains(target.path, '@'))) {
    out.add(target.authority);
    out.add(first(target.path, target.path.find_first_of(target.host_count == 0 ? "?#" : "#;&=")));
    return true;
  }
  const Str lead = target.scheme.empty() && !contains(text, '@') ? first(text, text.find_first_of(":=")) : "";
  const Str name = is_made_of(lead, ".-_") ? lead : "";
  out.format(name == text ? "{}" : "{}...", {name});
  return false;
}

}  // namespace podinit
