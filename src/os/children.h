// Reaping.
#pragma once

#include <cstdint>

namespace podinit {

struct ChildChange {
  enum class Kind : std::uint8_t { none_now, no_children, ended, suspended };

  Kind kind = Kind::none_now;
  int pid = 0;
  int status = 0;  // with `ended`: as a shell gives it, 128+N after signal N
  int signal = 0;  // that killed or suspended it
};

// Reaps one child, or notes that one was suspended. Never blocks.
ChildChange next_child_change();

// Whether there is a child, living or not: in that group, or with 0 in any.
bool has_child(int group);

}  // namespace podinit
