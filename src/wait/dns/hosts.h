// The lines of /etc/hosts.
#pragma once

#include "base/strings.h"

namespace podinit {

// Takes lines off `hosts` up to the next that lists `name`, in any letter case, and returns that line's first word.
// Empty if there is none.
inline Str take_listed_address(Str& hosts, Str name) {
  while (!hosts.empty()) {
    Str line = take_until(hosts, '\n');
    line = take_until(line, '#');
    const Str address = take_word(line);
    if (is_one_of(line, name)) return address;
  }
  return "";
}

}  // namespace podinit
