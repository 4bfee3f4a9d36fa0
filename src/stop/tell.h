// The ways to reach a process, shared by forwarding and the drain.
#pragma once

#include "run/actions.h"

namespace podinit {

// The signal, then SIGCONT, so that a suspended process can act on it.
void send_and_wake(Pid target, int signal, Actions& out);

// Whether this stop signal, sent now, would give the process a reason to stop. One that would not has not been told,
// and is still owed its SIGTERM: a shell's background jobs, for one, ignore SIGINT and SIGQUIT.
bool would_hear(const Process& process, int signal);

void mark_told(Process& process, Micros now);

}  // namespace podinit
