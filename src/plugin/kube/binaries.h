// The files that debug and inject deliver into a pod.
#pragma once

#include <filesystem>

#include "plugin/kube/kubectl.h"

namespace plugin {

// Where they lie in the container.
inline constexpr const char* tools_folder = "/.podinit-debug";
inline constexpr const char* tools_volume = "podinit-debug";

// The plugin's own file, with links resolved: krew installs one.
std::filesystem::path own_path(const std::string& invoked_as);

// The first of these programs that lies with the plugin, in base64. `architecture` is Kubernetes' name, such as amd64.
std::string read_program(const std::filesystem::path& plugin, const Words& names, const std::string& architecture);

// podinit and podinit-shell, as a ConfigMap's binaryData.
// podinit is podinit-tls, or the plain build where there is only that.
Json read_binaries(const std::filesystem::path& plugin, const std::string& architecture);

}  // namespace plugin
