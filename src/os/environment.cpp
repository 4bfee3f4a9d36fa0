#include "os/environment.h"

#include "base/text.h"
#include "base/vector.h"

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

Result<char**> ChangedEnvironment::set(char** environment, std::initializer_list<Str> parts) {
  std::size_t count = 0;
  while (environment[count] != nullptr) ++count;
  const std::size_t table_size = (count + 2) * sizeof(char*);
  std::size_t entry_size = 1;
  for (const Str part : parts) entry_size += part.size();
  room_ = Pages(table_size + entry_size);
  if (room_.empty()) return no_memory;
  Text entry(room_.as().subspan(table_size));
  for (const Str part : parts) entry.add(part);
  Vector<char*> table(room_.as<char*>());
  for (char* other : std::span(environment, count)) {
    if (!Str(other).starts_with(*parts.begin())) table.push(other);
  }
  table.push(entry.data());
  return table.begin();
}

}  // namespace podinit
