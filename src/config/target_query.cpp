#include "config/target_query.h"

#include "config/values.h"

namespace podinit {
namespace {

using Kind = Target::Kind;

constexpr std::uint16_t postgres_port = 5432;
// Where the distributions' builds of libpq look for the server's socket, and where PostgreSQL's own does.
constexpr Str usual_socket_folders = "/var/run/postgresql,/tmp";

// SQLAlchemy writes HOST:PORT, with its colon escaped or not. An IPv6 address and a path have no port.
void set_host(Endpoint& endpoint, Str text) {
  endpoint.host = text;
  for (const Str colon : {":", "%3A", "%3a"}) {
    const std::size_t at = text.find(colon);
    if (at == Str::npos || at != text.rfind(colon) || endpoint.is_path()) continue;
    endpoint = {first(text, at), port_in(skip(text, at + colon.size()))};
  }
}

// These take the places of the hosts before the path, from `count` on. A single port serves them all.
const char* put_hosts(Str list, std::size_t& count, std::uint16_t port, Target& target) {
  for (; !list.empty(); ++count) {
    if (count == Target::most_hosts) return few_hosts;
    if (count >= target.host_count) target.endpoints[count].port = port;
    if (const Str host = take_until(list, ','); !host.empty()) set_host(target.endpoints[count], host);
  }
  return nullptr;
}

// A parameter that is there several times adds to the list.
const char* replace_hosts(Str names, Target& target) {
  const std::uint16_t port = target.port();
  const char* fault = nullptr;
  std::size_t count = 0;
  target.for_each_parameter([&](Str name, Str value) {
    if (fault == nullptr && is_one_of(names, name)) fault = put_hosts(value, count, port, target);
  });
  if (count > 0) target.host_count = count;
  return fault;
}

void replace_hosts_by(Str list, Target& target) {
  std::size_t count = 0;
  put_hosts(list, count, target.port(), target);
  if (count > 0) target.host_count = count;
}

void replace_ports(Str list, std::uint16_t usual, Target& target) {
  if (list.empty()) return;
  const bool is_single = !contains(list, ',');
  for (Endpoint& endpoint : target.endpoints) {
    const Str port = is_single ? list : take_until(list, ',');
    endpoint.port = port.empty() ? usual : port_in(port);
  }
}

const char* follow_postgres(Target& target) {
  for (const Str name : {"host", "hostaddr"}) {
    if (const char* fault = replace_hosts(name, target)) return fault;
  }
  target.names_host = target.host_count > 1 || !target.host().empty();
  if (!target.names_host && !target.parameter("service").empty()) {
    return "a URL with its host; podinit reads no service file";
  }
  if (!target.names_host) replace_hosts_by(usual_socket_folders, target);
  replace_ports(target.parameter("port"), postgres_port, target);
  return nullptr;
}

const char* follow_sqlserver(const Scheme& scheme, Target& target) {
  const Str port = target.parameter("port portNumber");
  if (!target.parameter("instanceName instance").empty() && port.empty() && !contains(target.authority, ':')) {
    return "the instance's port, as in HOST:PORT; podinit does not ask the SQL Server Browser for it";
  }
  replace_ports(port, scheme.port, target);
  return replace_hosts("serverName", target);
}

const char* follow_mysql(Target& target) {
  const Str socket = target.parameter("socket unix_socket unixSocket localSocket socketPath");
  if (socket.empty()) return nullptr;
  target.endpoints[0].host = socket;
  target.host_count = 1;
  return target.endpoints[0].is_path() ? nullptr : "the socket's whole path, as in ?socket=/run/mysqld/mysqld.sock";
}

// In doubt it does, or the password would be sent in the clear. A setting such as ssl_cert_reqs counts too.
bool asks_for_tls(const Target& target) {
  bool has_setting = false;
  target.for_each_parameter([&](Str name, Str /*value*/) {
    has_setting = has_setting || is_one_of("tls ssl", first(name, 3)) || equal_any_case(name, "useSSL");
  });
  return has_setting && parse_switch(target.parameter("tls ssl useSSL")).value_or(true);
}

}  // namespace

const char* follow_query(const Scheme& scheme, Target& target) {
  const Str driver = skip(first(target.scheme, target.scheme.find("://")), target.scheme.find('+'));
  if (equal_any_case(driver, "+srv")) return "the servers' own names and ports; podinit looks up no SRV record";
  if (equal_any_case(driver, "+sentinel")) return "the server's own URL, or HOST:PORT; podinit asks no sentinel";
  if (!target.parameter("cloudSqlInstance unixSocketPath").empty()) return "a host; podinit has no Cloud SQL connector";
  if (scheme.kind == Kind::postgres) return follow_postgres(target);
  if (scheme.name == "sqlserver") return follow_sqlserver(scheme, target);
  // The drivers do not agree whether these or the authority decide.
  if (!target.parameter("host port").empty() ||
      (scheme.kind == Kind::redis && !target.parameter("path socket").empty())) {
    return "a URL whose host and port stand before its path, and not in its query; for a socket, unix:///PATH";
  }
  if (scheme.kind == Kind::redis && target.tls == Target::Tls::none && asks_for_tls(target)) {
    target.tls = equal_any_case(driver, "+insecure") ? Target::Tls::unverified : Target::Tls::verified;
  }
  return scheme.kind == Kind::mysql ? follow_mysql(target) : nullptr;
}

void follow_libpq_variables(Target& target, Str hosts, Str ports) {
  replace_hosts_by(hosts, target);
  if (target.authority.empty() && target.parameter("port").empty()) replace_ports(ports, postgres_port, target);
}

}  // namespace podinit
