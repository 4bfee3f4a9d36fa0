// Reads a process's arguments, where that cannot block.
#pragma once

#include <span>

#include "proc/process.h"

namespace podinit {

// The start of /proc/PID/cmdline. The kernel takes a lock on the process's memory for that, and a thread in
// uninterruptible sleep may hold the lock for as long as its disk or file server takes. Then the result is empty.
// `proc` is a descriptor of /proc.
Str read_arguments(int proc, const ProcStat& process, std::span<char> buffer);

}  // namespace podinit
