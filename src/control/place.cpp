#include "control/place.h"

#include <sys/utsname.h>

#include "os/file.h"
#include "os/pages.h"
#include "os/sys.h"

namespace podinit {
namespace {

// What stands between the two; empty if `before` is not there.
Str between(Str text, Str before, char end) {
  const std::size_t at = text.find(before);
  Str rest = at == Str::npos ? "" : skip(text, at + before.size());
  return take_until(rest, end);
}

// The kubelet mounts …/pods/UID/containers/NAME/ID as the termination log.
Str container_in(Str mounts) {
  while (!mounts.empty()) {
    Str below = between(take_until(mounts, '\n'), "/pods/", ' ');
    take_until(below, '/');
    if (take_prefix(below, "containers/")) return take_until(below, '/');
  }
  return "";
}

// A pod's hostname need not be its name, but its service account's token states that, in base64url.
void add_claims(Text& out, Str token) {
  constexpr Str digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  unsigned bits = 0;
  int count = 0;
  for (const char c : between(token, ".", '.')) {
    bits = bits << 6 | (digits.find(c) & 63);
    count += 6;
    if (count >= 8) out.add(static_cast<char>(bits >> (count -= 8)));
  }
}

}  // namespace

Place::Place() {
  const Pages room(1 << 20);
  const auto read = [&](const char* path) { return read_file(path, room.as()).value_or(""); };
  container.add(container_in(read("/proc/self/mountinfo")));
  FixedText<2048> claims;
  add_claims(claims, read("/var/run/secrets/kubernetes.io/serviceaccount/token"));
  host.add(between(claims.view(), R"("pod":{"name":")", '"'));
  name_space.add(trim(read("/var/run/secrets/kubernetes.io/serviceaccount/namespace")));
  if (name_space.empty() && !container.empty()) {
    Str domain = between(read("/etc/resolv.conf"), "search ", ' ');
    const Str label = take_until(domain, '.');
    if (domain.starts_with("svc.")) name_space.add(label);
  }
  utsname system{};
  if (host.empty()) host.add(SYS(uname, &system) ? system.nodename : "NAME");

  if (SYS(access, "/run/.containerenv", F_OK)) engine = "podman";
  if (!container.empty() || !name_space.empty()) engine = nullptr;
}

void Place::add_pod(Text& out) const {
  out.format("{} -n {}", {host.view(), name_space.empty() ? "NAMESPACE" : name_space.view()});
}

}  // namespace podinit
