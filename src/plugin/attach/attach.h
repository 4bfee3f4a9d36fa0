// kubectl podinit attach: a shell in a running container itself.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

struct AttachOptions {
  std::string target;
  std::string container;
  std::string image;  // for an ephemeral container; empty for none
  std::optional<std::string> script;
};

// Returns the exit status of the shell or the script.
int attach(const Kubectl& kubectl, const AttachOptions& options);

}  // namespace plugin
