// The priority of the pods that debug makes. The API server takes a pod's priority, and whether it may preempt, from
// its class alone, so the plugin can only choose among the cluster's classes.
#pragma once

#include "plugin/debug/plan.h"

namespace plugin {

// `classes` is the cluster's list of PriorityClasses, or null if the user may not read it.
Rank choose_rank(const Json& pod, const Json& classes);

}  // namespace plugin
