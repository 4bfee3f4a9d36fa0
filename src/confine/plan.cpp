#include "confine/plan.h"

#include <linux/capability.h>

namespace podinit {

Plan plan_confinement(const Privileges& current, const ConfineOptions& options) {
  Plan plan{current};
  Privileges& command = plan.command;
  const CapSet permitted = current.caps.permitted;
  if (const auto& account = options.account) {
    // Groups that the runtime has added, such as an fsGroup, then stay.
    const bool holds_already = account->uid == current.uid && (!account->names_groups || account->gid == current.gid) &&
                               (permitted & cap_bit(CAP_SETGID)) == 0;
    if (!holds_already) command = {account->uid, account->gid, account->groups, current.caps, current.no_new_privs};
    if (command.uid != current.uid) plan.missing |= cap_bit(CAP_SETUID) & ~permitted;
    if (!same_groups(command, current)) plan.missing |= cap_bit(CAP_SETGID) & ~permitted;
    if (command.uid != current.uid && command.uid != 0) command.caps = {.bounding = current.caps.bounding};
  }
  const CapSet keep = options.keep.value_or(0);
  if (options.keep) {
    plan.missing |= keep & ~(permitted & (current.caps.bounding | current.caps.inheritable));
    command.caps = {keep, keep, keep, keep, keep & current.caps.bounding};
  }
  // With it, a filtered command could have podinit, which is not filtered, make any call.
  const CapSet drop = options.drop | (options.filtered ? cap_bit(CAP_SYS_PTRACE) : 0);
  command.caps.keep_only(~drop | keep);
  // Root keeps its capabilities across exec without that set.
  if (!current.has_ambient_set && command.uid == 0) command.caps.ambient = 0;
  plan.needs_ambient_set = !current.has_ambient_set && command.caps.ambient != 0;
  command.no_new_privs = current.no_new_privs || options.no_new_privs || options.filtered;
  plan.surplus = permitted & cap_bit(CAP_KILL) & ~command.caps.permitted;
  return plan;
}

}  // namespace podinit
