#include "confine/privileges.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/keywords.h"
#include "base/vector.h"

namespace podinit {
namespace {

// By their names in /proc/PID/status.
constexpr std::array<Keyword<CapSet Capabilities::*>, 5> all_sets{{{"CapPrm:", &Capabilities::permitted},
                                                                   {"CapEff:", &Capabilities::effective},
                                                                   {"CapInh:", &Capabilities::inheritable},
                                                                   {"CapAmb:", &Capabilities::ambient},
                                                                   {"CapBnd:", &Capabilities::bounding}}};

bool covers(const Privileges& a, const Privileges& b) {
  return std::ranges::all_of(b.groups, [&](Id id) { return id == a.gid || std::ranges::binary_search(a.groups, id); });
}

Id take_id(Str& text) {
  return static_cast<Id>(parse_unsigned(take_word(text), Privileges::mixed).value_or(Privileges::mixed));
}

}  // namespace

void Capabilities::keep_only(CapSet kept) {
  for (const auto& set : all_sets) this->*set.value &= kept;
}

std::span<const Id> sort_groups(std::span<Id> groups) {
  std::qsort(groups.data(), groups.size(), sizeof(Id), [](const void* a, const void* b) {
    const Id left = *static_cast<const Id*>(a);
    const Id right = *static_cast<const Id*>(b);
    return left < right ? -1 : static_cast<int>(left > right);
  });
  return groups.first(static_cast<std::size_t>(std::unique(groups.begin(), groups.end()) - groups.begin()));
}

bool same_groups(const Privileges& a, const Privileges& b) { return a.gid == b.gid && covers(a, b) && covers(b, a); }

std::optional<Privileges> parse_privileges(Str status, std::span<Id> groups) {
  Privileges found{.uid = Privileges::mixed, .gid = Privileges::mixed};
  Vector<Id> members(groups);
  while (!status.empty()) {
    Str value = take_until(status, '\n');
    const Str key = take_word(value);
    if (const auto set = value_of(all_sets, key)) found.caps.** set = parse_hex(value).value_or(0);
    if (key == "Uid:") found.uid = take_id(value);
    if (key == "Gid:") found.gid = take_id(value);
    if (key == "NoNewPrivs:") found.no_new_privs = value == "1";
    while (key == "Groups:" && !value.empty()) members.push(take_id(value));
  }
  if (found.uid == Privileges::mixed || found.gid == Privileges::mixed) return std::nullopt;
  found.groups = sort_groups(groups.first(members.size()));
  return found;
}

Privileges shell_privileges(const Privileges& caller, const Privileges& command) {
  Privileges shell = command;
  shell.caps.keep_only(caller.caps.permitted | ~command.caps.permitted);
  shell.caps.bounding = command.caps.bounding & caller.caps.bounding;
  shell.caps.inheritable &= caller.caps.inheritable | (caller.caps.permitted & shell.caps.bounding);
  shell.caps.ambient &= shell.caps.inheritable;
  shell.no_new_privs = command.no_new_privs || caller.no_new_privs;
  // The same user under other groups cannot change them, and is better off with a shell than without.
  if (caller.uid == command.uid && caller.caps.permitted == 0) {
    shell.gid = caller.gid;
    shell.groups = caller.groups;
  }
  return shell;
}

}  // namespace podinit
