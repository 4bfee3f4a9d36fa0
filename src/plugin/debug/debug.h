// kubectl podinit debug: a shell in a held copy of a pod.
#pragma once

#include <filesystem>

#include "plugin/kube/kubectl.h"

namespace plugin {

struct DebugOptions {
  std::string target;
  std::string container;
  std::string architecture;
  std::optional<std::string> script;
  Words command;
  Words with;
  Words labels;  // KEY=VALUE
  Words kept_annotations;
  bool all_containers = false;
  bool one_container = false;
  bool writable = false;
  bool yes = false;
  bool keep_labels = false;
  bool keep = false;
  bool dry_run = false;
};

// Returns the exit status of the shell or the script.
int debug(const Kubectl& kubectl, const DebugOptions& options, const std::filesystem::path& plugin);

// The whole command of a container with no `command`, as debug learns it: from two pods in which it never runs.
Words learn_command(const Kubectl& kubectl, const Json& pod, const std::string& container,
                    const std::string& architecture, const std::filesystem::path& plugin);

}  // namespace plugin
