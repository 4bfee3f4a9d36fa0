#include "os/environment.h"

namespace podinit {

char** find_variable(char** environment, Str name) {
  for (; *environment != nullptr; ++environment) {
    Str entry = *environment;
    if (take_prefix(entry, name) && take_prefix(entry, "=")) return environment;
  }
  return nullptr;
}

std::optional<Str> variable(char** environment, Str name) {
  char* const* entry = find_variable(environment, name);
  if (entry == nullptr) return std::nullopt;
  return skip(*entry, name.size() + 1);
}

}  // namespace podinit
