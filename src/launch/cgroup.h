// Where the kernel counts a cgroup's OOM kills, under version 1 and 2.
#pragma once

#include <cstdint>
#include <optional>

#include "base/strings.h"

namespace podinit {

struct OomCounter {
  Str mount;
  Str group;  // the path below the mount, unless the runtime has mounted the group itself there
  Str file;
};

// From the text of /proc/self/cgroup.
std::optional<OomCounter> find_oom_counter(Str cgroups);

// From the text of that file.
std::optional<std::uint64_t> parse_oom_kills(Str counters);

}  // namespace podinit
