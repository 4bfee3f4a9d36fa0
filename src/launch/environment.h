// The environment that podinit hands to what it runs.
#pragma once

#include <optional>

#include "base/strings.h"

namespace podinit {

// The entry NAME=VALUE with this name; null if there is none.
char** find_variable(char** environment, Str name);
std::optional<Str> variable(char** environment, Str name);

// Takes out the variables that podinit has used, so that a nested podinit does not apply them again.
void remove_own_variables(char** environment);

}  // namespace podinit
