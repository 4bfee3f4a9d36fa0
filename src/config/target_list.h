// The targets in PODINIT_WAIT_FOR. Commas part them, but a URL may have its own: in a password, a query or its hosts.
#pragma once

#include "base/strings.h"

namespace podinit {

class TargetList {
 public:
  struct Item {
    Str text;
    bool may_be_secret = false;  // it could also be read as a piece of a URL's password or query
  };

  explicit TargetList(Str list) : rest_(trim(list)) {}

  [[nodiscard]] bool empty() const { return trim(rest_).empty(); }
  Item take();

 private:
  Str rest_;
  std::size_t doubtful_ = 0;  // so many bytes at the start of the rest
};

}  // namespace podinit
