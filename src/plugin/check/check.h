// kubectl podinit check: which running containers will not stop until they are killed.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

struct CheckOptions {
  std::string target;  // empty for every workload
  std::string selector;
  bool all_namespaces = false;
  bool json = false;
};

// Returns 1 if a container hangs, and otherwise 0.
int check(const Kubectl& kubectl, const CheckOptions& options);

}  // namespace plugin
