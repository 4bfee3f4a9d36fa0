// Decides what a copy is to be: by the options, the user's answers, and what the cluster says.
#pragma once

#include "plugin/debug/debug.h"
#include "plugin/debug/plan.h"

namespace plugin {

struct Planned {
  Plan plan;
  Words notes;  // what the user should know, beyond what the plan shows
};

// It creates nothing.
Planned plan_copy(const Kubectl& kubectl, const DebugOptions& options);

// As much of a plan as the pods need that show an ENTRYPOINT. `architecture` may be empty.
Plan plan_bare_pods(const Kubectl& kubectl, const Json& pod, const std::string& container,
                    const std::string& architecture);

}  // namespace plugin
