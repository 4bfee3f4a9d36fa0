// Reaping, and what the kernel tells about other processes with no /proc.
#pragma once

#include "base/result.h"
#include "proc/table.h"

namespace podinit {

struct ChildChange {
  enum class Kind : std::uint8_t { none_now, no_children, ended, suspended };

  Kind kind = Kind::none_now;
  Pid pid = 0;
  int status = 0;  // with `ended`: as a shell gives it, 128+N after signal N
  int signal = 0;  // that killed or suspended it
};

// Reaps one child, or notes that one was suspended. Never blocks.
ChildChange next_child_change();

Presence find_presence(Identity self, Pid command_group, bool command_runs);

}  // namespace podinit
