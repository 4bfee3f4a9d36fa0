// Reading and writing manifests. kubectl does the YAML, so every value keeps the type that it has for the cluster.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

struct Manifests {
  std::vector<Json> objects;  // with Lists unpacked
  bool is_json = false;
};

// From a file, or from stdin for "-". Refuses more than 64 MiB, or 500 levels.
Manifests read_manifests(const std::string& file);
std::string text_of(const Manifests& manifests);

}  // namespace plugin
