// kubectl podinit inject: puts podinit into the pod template of a live workload, or into those of manifests.
#pragma once

#include <filesystem>
#include <functional>

#include "plugin/kube/kubectl.h"

namespace plugin {

struct InjectOptions {
  std::string target;  // TYPE/NAME; empty for manifests
  std::string file = "-";
  std::string container;  // empty for all
  std::string image;
  std::string architecture;
  bool dry_run = false;
  bool undo = false;
};

// Prints all of the manifests, or nothing: as JSON if they came so, and otherwise as YAML.
void inject_manifests(const InjectOptions& options);

// Has the cluster show a container's whole command. The architecture is empty where it is not known.
using AskCluster = std::function<Words(const Json& pod, const std::string& container, const std::string& architecture)>;

// After any failure, the workload is as it was.
void inject_workload(const Kubectl& kubectl, const InjectOptions& options, const std::filesystem::path& plugin,
                     const AskCluster& ask_cluster);

}  // namespace plugin
