// Reads the files of one process in /proc. `proc` is that folder, open.
#pragma once

#include "base/result.h"
#include "proc/table.h"

namespace podinit {

// For the files that come whole in one read.
Result<Str> read_entry(int proc, Pid pid, const char* name, std::span<char> buffer);

// Fills in its ProcDetails. A stdin that it shares with podinit counts as none.
void read_details(int proc, Process& process);

// Adds a ProcStat with no more than the pid for each child of that thread. It fails on a kernel that does not list
// them.
Result<> add_children(int proc, Pid pid, Pid thread, Vector<ProcStat>& found);

}  // namespace podinit
