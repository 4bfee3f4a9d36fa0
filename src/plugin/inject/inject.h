// kubectl podinit inject: a filter that puts podinit into the pod templates of manifests.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

struct InjectOptions {
  std::string file = "-";
  std::string container;  // empty for all
  std::string image;
};

// Prints all of the manifests, or nothing: as JSON if they came so, and otherwise as YAML.
void inject(const InjectOptions& options);

}  // namespace plugin
