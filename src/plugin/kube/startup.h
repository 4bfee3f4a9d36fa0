// Waits for a container of a new pod, and says meanwhile what for.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

enum class Until : bool { running, ended };

// Returns the container's status. Fails with the cluster's own reason where it will not get there, or after 10 minutes.
Json await_container(const Kubectl& kubectl, const std::string& pod, const std::string& container, Until until);
void await_ephemeral(const Kubectl& kubectl, const std::string& pod, const std::string& container);

}  // namespace plugin
