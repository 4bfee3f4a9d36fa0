// From what the options ask and what podinit has, to what the command gets.
#pragma once

#include <optional>

#include "confine/privileges.h"

namespace podinit {

struct Account {
  Id uid = 0;
  Id gid = 0;
  std::span<const Id> groups;
  bool names_groups = true;  // false for a bare uid that no passwd entry knows
};

struct ConfineOptions {
  std::optional<Account> account;
  std::optional<CapSet> keep;
  CapSet drop = 0;
  bool no_new_privs = false;
  bool filtered = false;
};

struct Plan {
  Privileges command;
  CapSet surplus = 0;              // what podinit keeps besides
  bool needs_ambient_set = false;  // and the kernel has none
  CapSet missing = 0;              // what it would need, and has not
};

Plan plan_confinement(const Privileges& current, const ConfineOptions& options);

}  // namespace podinit
