// Which pod a user means by POD or TYPE/NAME.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

// POD, or of TYPE/NAME the pod that does worst. With `or_template`, one made from the template where there is none.
Json find_pod(const Kubectl& kubectl, const std::string& target, bool or_template);
// As its controller would make one, for a workload of a kind that has a template.
Json pod_from_template(const Json& object);
// POD, or all pods of TYPE/NAME.
std::vector<Json> find_pods(const Kubectl& kubectl, const std::string& target);

}  // namespace plugin
