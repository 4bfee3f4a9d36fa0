// Tells the user what is true of a copy.
#pragma once

#include "plugin/debug/plan.h"

namespace plugin {

// Such as "db shares the volume data with exporter"; empty if it shares none.
std::string describe_sharing(const Plan& plan, const Json& container);
// How the copy differs from the original, a sentence each, with the flag that changes it.
Words describe_copy(const Plan& plan);
// A sentence for each added container that has failed. `copy` is the pod as the cluster has it now.
Words describe_failures(const Plan& plan, const Json& copy);
// Before an interactive shell. `command` is as podinit has it, with its variables expanded.
void show_banner(const Plan& plan, const Words& command, bool keep);

}  // namespace plugin
