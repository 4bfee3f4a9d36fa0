// What the rules need to know of each process, worked out from a fresh scan.
#pragma once

#include "stop/rules.h"

namespace podinit {

// Gives every process its role, and notes who is new, who is an orphan and what each does with signals.
// With `adopts_orphans`, a new orphan whose parent was never seen is taken for the work's.
void survey_processes(ProcessTable& table, Stop& stop, bool adopts_orphans);
// The same for one process that is known already.
void survey_again(Process& process, const Stop& stop);

// Sets `waits_for_jobs` where a process's end would bring SIGHUP on one below it that handles SIGTERM. An interactive
// shell passes its own SIGHUP on, and the kernel sends it when the leader of a terminal's session ends.
void survey_jobs(ProcessTable& table, const Stop& stop, bool has_deadline);

// Sets `input_ended_at` for each log filter: a process whose stdin is the stdout or stderr of others.
void survey_pipes(ProcessTable& table, const Stop& stop);
// After a round of signals. A pipeline whose writers end by themselves is still its parent's to stop.
void note_signalled_writers(ProcessTable& table);

}  // namespace podinit
