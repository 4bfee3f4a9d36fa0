// Who gets a signal that is no stop request: the four --signal-to modes.
#pragma once

#include "stop/stopper.h"

namespace podinit {

// Whether `forward` needs a fresh scan.
bool forwarding_needs_scan(const Config& config, int signal);

// To the running command. A SIGQUIT is noted in the memory, since it turns into a request if the command dies of it.
void forward(const Config& config, int signal, Pid command, Memory& memory, StopActions& out);

// With --wait-all and the command gone: to what it left directly under podinit. Needs a fresh scan.
void forward_to_children(int signal, const ProcessTable& table, StopActions& out);

}  // namespace podinit
