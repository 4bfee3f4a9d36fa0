// Where a process stands in its container, as /proc tells it to a podinit that need not be the init.
#pragma once

#include "base/result.h"
#include "proc/process.h"

namespace podinit {

std::optional<ProcStat> read_stat(Pid pid);

// The containers of a pod share the network, and may share pids, but each has mounts of its own.
// An error where /proc does not show that process.
Result<bool> in_this_container(Pid pid);

// How many generations above this process that one is, from 1 for its parent. Nothing if it is no ancestor.
std::optional<int> generations_up_to(Pid ancestor);

// Whether this process came into a container that was running already: by `docker exec`, a health check or a probe,
// or as a descendant of one of those.
bool came_by_exec();

}  // namespace podinit
