#include "wait/dns/lookup.h"

#include <sys/stat.h>

#include "os/environment.h"
#include "os/sys.h"
#include "wait/dns/hosts.h"
#include "wait/dns/search.h"

namespace podinit {
namespace {

Result<Str> read_whole(const char* path, Pages& room) {
  TRY_LET(file, open_file(path));
  struct stat facts {};
  TRY(SYS(fstat, file.get(), &facts));
  constexpr std::size_t spare = 4096;  // the file may be growing
  room = Pages(static_cast<std::size_t>(facts.st_size) + spare);
  if (room.empty()) return no_memory;
  return read_all(file.get(), room.as());
}

// An image need not have the file. Nothing, if it is there and the read fails.
std::optional<Str> read_optional(const char* path, Pages& room) {
  const Result<Str> text = read_whole(path, room);
  const int code = text.code();
  if (text || code == ENOENT || code == ENOTDIR || code == EISDIR || code == EACCES) return text.value_or("");
  return std::nullopt;
}

Lookup search_hosts(Str name, Addresses& found) {
  Pages room;
  std::optional<Str> hosts = read_optional("/etc/hosts", room);
  if (!hosts) return Lookup::failed;
  while (!hosts->empty()) found.add_written(take_listed_address(*hosts, name));
  return found.empty() ? Lookup::absent : Lookup::found;
}

}  // namespace

Lookup look_up(Str host, Addresses& found) {
  if (found.add_written(host)) return Lookup::found;
  if (contains(host, ':')) return Lookup::absent;  // an IPv6 address that is malformed, or whose zone is not there
  if (const Lookup listed = search_hosts(host, found); listed != Lookup::absent) return listed;

  Pages room;
  const std::optional<Str> resolv_conf = read_optional("/etc/resolv.conf", room);
  if (!resolv_conf) return Lookup::failed;
  std::array<char, 256> own_name{};
  SYS(gethostname, own_name.data(), own_name.size() - 1).ignore();
  const ResolverSources sources{.resolv_conf = *resolv_conf,
                                .res_options = variable(environ, "RES_OPTIONS").value_or(""),
                                .localdomain = variable(environ, "LOCALDOMAIN"),
                                .host_name = own_name.data()};
  return search_dns(host, read_resolver_settings(sources), found);
}

}  // namespace podinit
