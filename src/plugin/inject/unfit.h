// What would not work under podinit. Each function returns the reason, or "" if there is none.
#pragma once

#include "plugin/kube/image.h"

namespace plugin {

// By the workload's manifest alone. `pod` is its template.
std::string why_pod_is_unfit(const Json& workload, const Json& pod);

// `container` is as its author wrote it, without podinit. `command` is all that it runs, if that is known.
std::string why_container_is_unfit(const Json& workload, const Json& container, const std::optional<Words>& command,
                                   const Image& image);

}  // namespace plugin
