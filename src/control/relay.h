// A terminal of its own for a shell that has less privilege than its caller. On the caller's terminal,
// whatever can trace that shell could type commands that the caller's own shell would run afterwards.
#pragma once

#include <optional>

#include "base/result.h"

namespace podinit {

// Forks if the caller has a terminal. The child, on a new one, gets nothing back, as does a caller with none.
// The parent copies between the two until the child ends, and gets its exit status.
Result<std::optional<int>> move_to_own_terminal();

}  // namespace podinit
