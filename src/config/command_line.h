// From the arguments and the environment to a Config.
#pragma once

#include "base/text.h"
#include "config/config.h"

namespace podinit {

// Leaves `error` empty, or describes the first fault there. Later options are read all the same,
// since they may say where and how the error is to be reported.
// `is_beside_init` is asked only where there is no command: the variables that hold or pause are then the init's.
void read_config(
    char** arguments, char* const* environment, Config& config, Text& error,
    bool (*is_beside_init)() = [] { return false; });

enum class Variable : std::uint8_t {
  foreign,
  known,    // podinit reads it, and keeps it from the command
  unknown,  // PODINIT_*, but neither an option's nor one that Kubernetes or a Docker link makes
};

// `entry` is NAME=VALUE. Another init's variable is left for that init, unless podinit runs under its name.
Variable classify_variable(Str entry, Alias alias);

// Takes out the known variables that begin with `prefix`, so that a nested podinit does not apply them again.
void remove_own_variables(char** environment, Alias alias, Str prefix = "");

}  // namespace podinit
