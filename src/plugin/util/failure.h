// What ends the plugin early.
#pragma once

#include <stdexcept>

namespace plugin {

// Ends the plugin with this one line.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Interrupted {
  int signal;
};

}  // namespace plugin
