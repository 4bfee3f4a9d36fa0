// Learns what an image runs, which a pod's spec does not show.
#pragma once

#include "plugin/debug/cleanup.h"
#include "plugin/debug/copy.h"

namespace plugin {

// The script that command_from_cluster needs in the ConfigMap, and its key there.
inline constexpr const char* stub_key = "print-arguments";
std::string stub_script();

// The command of a container with no `command`, as a spec would have it, by two pods in which the image's program never
// runs. Fails where that is not certain, or they do not show it. `shortcut` is what would have spared the user the
// wait.
Words command_from_cluster(const Kubectl& kubectl, Cleanup& cleanup, const Plan& plan, const std::string& shortcut);

}  // namespace plugin
