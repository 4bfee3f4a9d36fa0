// kubectl podinit why: what a pod's container waits for.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

struct WhyOptions {
  std::string target;
  std::string container;
  std::string image;  // for an ephemeral container; empty for none
  bool json = false;
};

void why(const Kubectl& kubectl, const WhyOptions& options);

}  // namespace plugin
