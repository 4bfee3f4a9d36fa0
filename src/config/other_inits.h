// The program names and variables of tini, dumb-init and catatonit. Their flags are in the option table.
#pragma once

#include "config/config.h"

namespace podinit {

// The default under this program name.
SignalTo default_signal_to(Str program);

// A variable of theirs, as the podinit option that it amounts to.
struct Translation {
  char letter = 0;  // 0 where it changes nothing
  Str value;
};

// Nothing for a name that is not theirs.
std::optional<Translation> translate_variable(Str name, Str value);

}  // namespace podinit
