// The program names and variables of tini, dumb-init and catatonit. Their flags are in the option table.
#pragma once

#include "config/config.h"

namespace podinit {

Alias alias_of(Str program);
// Whether `docker run --init` or `podman run --init` runs its init under this path.
bool is_engines_init(Str program);
SignalTo default_signal_to(Alias alias);
bool is_variable_of(Alias alias, Str name);

// Adds the rewrites by which TSTP, TTIN and TTOU go as they do under that init, where the user has given none.
void follow_job_control_of_alias(Config& config);

// A variable of theirs, as the podinit option that it amounts to.
struct Translation {
  char letter = 0;  // 0 where it changes nothing
  Str value;
};

// Nothing for a name that is not theirs.
std::optional<Translation> translate_variable(Str name, Str value);

}  // namespace podinit
