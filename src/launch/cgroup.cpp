#include "launch/cgroup.h"

namespace podinit {

std::optional<OomCounter> find_oom_counter(Str cgroups) {
  std::optional<OomCounter> unified;
  while (!cgroups.empty()) {
    Str line = take_until(cgroups, '\n');
    const Str hierarchy = take_until(line, ':');
    Str controllers = take_until(line, ':');
    if (hierarchy == "0") unified = {"/sys/fs/cgroup", line, "memory.events"};
    // On a hybrid host, the controller is in the old hierarchy alone.
    while (!controllers.empty()) {
      if (take_until(controllers, ',') == "memory") {
        return OomCounter{"/sys/fs/cgroup/memory", line, "memory.oom_control"};
      }
    }
  }
  return unified;
}

std::optional<std::uint64_t> parse_oom_kills(Str counters) {
  while (!counters.empty()) {
    Str line = take_until(counters, '\n');
    if (take_word(line) == "oom_kill") return parse_unsigned(line, ~std::uint64_t{0});
  }
  return std::nullopt;
}

}  // namespace podinit
