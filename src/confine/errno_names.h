// Error numbers by name.
#pragma once

#include <optional>

#include "base/strings.h"

namespace podinit {

inline constexpr int largest_errno = 4095;

// ENOSYS, enosys or 38.
std::optional<int> parse_errno(Str text);

}  // namespace podinit
