// The environment that podinit hands to what it runs.
#pragma once

#include <optional>

#include "base/strings.h"

namespace podinit {

// The entry NAME=VALUE with this name; null if there is none.
char** find_variable(char** environment, Str name);
std::optional<Str> variable(char** environment, Str name);

}  // namespace podinit
