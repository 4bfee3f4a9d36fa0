// The parts of `ctl` that watch /proc themselves, in the caller's process and with the caller's rights.
#pragma once

#include "os/log.h"

namespace podinit {

// `ctl why`, which needs no podinit to talk to. Returns the exit status.
int print_why(bool json, Log& log);

// Prints podinit's status, with its gaps filled by what each process waits for.
void print_status(Str status, bool json);

}  // namespace podinit
