// The ConfigMap from which a live workload gets podinit. All workloads of a namespace share it.
#pragma once

#include <filesystem>

#include "plugin/kube/kubectl.h"

namespace plugin {

// The one architecture of the nodes that the pod may run on. Fails if there are several, or if that cannot be read.
std::string architecture_for(const Kubectl& kubectl, const Json& pod);

// It is immutable, and named by its content.
Json make_program_map(const std::filesystem::path& plugin, const std::string& architecture);

// Unless it is there. Fails if another ConfigMap has its name.
void create_program_map(const Kubectl& kubectl, const Json& map, bool dry_run);

}  // namespace plugin
