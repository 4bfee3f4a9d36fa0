// What a process may do, as data.
#pragma once

#include <cstdint>
#include <span>

#include "base/strings.h"

namespace podinit {

using CapSet = std::uint64_t;  // bit N stands for capability N
using Id = std::uint32_t;

constexpr CapSet cap_bit(int capability) { return CapSet{1} << capability; }

struct Capabilities {
  CapSet permitted = 0;
  CapSet effective = 0;
  CapSet inheritable = 0;
  CapSet ambient = 0;
  CapSet bounding = 0;

  void keep_only(CapSet kept);
  bool operator==(const Capabilities&) const = default;
};

struct Privileges {
  static constexpr std::size_t most_groups = 65536;
  static constexpr Id mixed = ~Id{0};  // the real, effective and saved ids differ

  Id uid = 0;
  Id gid = 0;
  std::span<const Id> groups;  // sorted
  Capabilities caps;
  bool no_new_privs = false;
  bool has_ambient_set = true;  // gVisor has none
};

// What binds a program beyond the privileges that it inherits.
struct Confinement {
  CapSet surplus = 0;  // capabilities that podinit keeps for itself
  Str filter;          // a seccomp program; empty for none
  Str profile = {};    // the file that it came from
};

// In place, and without repeats.
std::span<const Id> sort_groups(std::span<Id> groups);

// Whether both give membership of the same groups, the primary one included.
bool same_groups(const Privileges& a, const Privileges& b);

// From the text of /proc/PID/status. `groups` provides the room for those.
std::optional<Privileges> parse_privileges(Str status, std::span<Id> groups);

// What a shell for `caller` gets to resemble `command`: never a capability that either lacks.
Privileges shell_privileges(const Privileges& caller, const Privileges& command);

}  // namespace podinit
