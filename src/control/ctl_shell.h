// `ctl shell` and `ctl run`: the caller takes on the command's surroundings, and runs a program in them.
#pragma once

#include "control/connection.h"
#include "launch/spawn.h"

namespace podinit {

// `reply` is podinit's to either verb. Returns the exit status, unless this process has become the shell.
int run_shell(const Reply& reply, bool runs_command, char** command, char* script, Log& log);

// Returns only if the program cannot be run.
int execute(const Launch& launch, Log& log);

}  // namespace podinit
