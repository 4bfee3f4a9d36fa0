// The environment that podinit hands to what it runs.
#pragma once

#include <initializer_list>
#include <optional>

#include "base/strings.h"
#include "os/pages.h"

namespace podinit {

// The entry NAME=VALUE with this name; null if there is none.
char** find_variable(char** environment, Str name);
std::optional<Str> variable(char** environment, Str name);

// A copy of an environment with one variable set.
class ChangedEnvironment {
 public:
  // `parts` make up the entry, and the first is NAME=. The copy lasts as long as this does.
  Result<char**> set(char** environment, std::initializer_list<Str> parts);

 private:
  Pages room_;
};

}  // namespace podinit
