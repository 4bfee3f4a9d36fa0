#include "wait/probe.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "config/target_query.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/sys.h"
#include "wait/command.h"
#include "wait/network.h"

namespace podinit {
namespace {

Result<> connect_to_path(Str path) {
  TRY_LET(socket, Fd::adopt(SYS(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)));
  sockaddr_un address{.sun_family = AF_UNIX};
  Text(address.sun_path).add(path);
  const Result<> connected = SYS(connect, socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address);
  return connected.code() == EPROTOTYPE ? Result<>() : connected;  // someone is there, with another kind of socket
}

}  // namespace

void probe(Str target, const HttpOptions& http, const Launch& terms, Micros reply_limit, ProbeResult& result) {
  Target parsed;
  parse_target(target, parsed);
  parsed.http = &http;
  if (!parsed.names_host) {
    const auto value_of = [&](const char* name) { return variable(terms.environment, name).value_or(""); };
    follow_libpq_variables(parsed, value_of("PGHOST"), value_of("PGPORT"));
  }
  Result<> there;
  struct stat file {};
  switch (parsed.kind) {
    case Target::Kind::tcp:
    case Target::Kind::http:
    case Target::Kind::postgres:
    case Target::Kind::redis:
    case Target::Kind::mysql:
    case Target::Kind::dns: return probe_network(parsed, reply_limit, result);
    case Target::Kind::exec: return probe_command(parsed.path, terms, result);
    case Target::Kind::unix_socket: there = connect_to_path(parsed.path); break;
    case Target::Kind::file: there = SYS(stat, Path(parsed.path).c_str(), &file); break;
  }
  result = ProbeResult::with(there ? ProbeResult::Kind::met : ProbeResult::Kind::error, there.code());
}

}  // namespace podinit
