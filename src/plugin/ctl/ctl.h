// kubectl podinit ctl: a verb for the podinit of a pod.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

// `container` may be empty. Returns the verb's status.
int ctl(const Kubectl& kubectl, const std::string& target, const std::string& container, const Words& words);

}  // namespace plugin
