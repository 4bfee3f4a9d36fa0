// What debug asks the cluster before it makes a copy. Each question may be one that the user is not allowed to ask.
#pragma once

#include "plugin/debug/plan.h"
#include "plugin/kube/selector.h"

namespace plugin {

// Empty if the node cannot be read.
std::string architecture_of(const Kubectl& kubectl, const Json& pod);

// Those of the namespace's Services, disruption budgets and controllers, and of the pod's own anti-affinity.
// With `or_controllers`, the controllers' alone will do. Nothing if they cannot all be known.
std::optional<std::vector<Selector>> selectors_around(const Kubectl& kubectl, const Json& pod, bool or_controllers);

// The volumes whose claim a second pod cannot have, and why.
std::map<std::string, std::string> unusable_claims(const Kubectl& kubectl, const Plan& plan);

// A sentence for each object of that kind, Secret or ConfigMap, or key of one, that the held container lacks.
Words missing_settings(const Kubectl& kubectl, const Plan& plan, const std::string& kind);

}  // namespace plugin
