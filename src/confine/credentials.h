// Reads this process's privileges, and gives them up. The one place that does.
#pragma once

#include "base/result.h"
#include "base/text.h"
#include "confine/privileges.h"

namespace podinit {

// `groups` provides the room for those.
Result<Privileges> read_privileges(std::span<Id> groups);

// All or nothing: after a failure the process must run nothing. `surplus` stays permitted and effective besides.
Result<> assume_privileges(const Privileges& current, const Privileges& wanted, CapSet surplus);

Result<> shed_capabilities(CapSet unwanted);

// A filter is this, followed by its BPF instructions.
struct FilterHeader {
  std::uint64_t flags = 0;
};

// no_new_privs must be set.
Result<> load_filter(Str filter);

// net_raw, CAP_NET_RAW or the like, as a set of one.
std::optional<CapSet> parse_capability(Str name);

// "CAP_SETUID, CAP_SETGID"
void add_capability_names(Text& out, CapSet set);

}  // namespace podinit
