// Names the Service or the pod behind an address or a host name. Each function returns the end of a sentence, or "" if
// there is no such thing or the user may not list it.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

// ", the Service vault, which has no ready pods". `address` is IP:PORT, and `pod` is the one that asks for it.
std::string describe_address(const Kubectl& kubectl, const Json& pod, const std::string& address);

// "; the Service db has no ready pods", for the first word after the program's that names a Service.
std::string describe_hosts_in(const Kubectl& kubectl, const Json& pod, const std::string& command);

}  // namespace plugin
