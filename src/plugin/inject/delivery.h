// How the podinit program gets into a pod: by an init container that copies it from an image, or from a ConfigMap.
#pragma once

#include "plugin/util/json.h"

namespace plugin {

struct Delivery {
  std::string image;         // empty for a ConfigMap
  std::string config_map;    // which holds a program for one architecture
  std::string architecture;  // as Kubernetes names it
};

// In place of any other delivery.
void add_delivery(Json& pod, const Delivery& delivery);
// Unless a container still mounts it.
void remove_delivery(Json& pod);

bool is_installer(const Json& container);
// Empty if no ConfigMap delivers podinit to this pod.
std::string config_map_of(const Json& pod);
// Without what a delivery has added.
Json own_node_selector(const Json& pod);

}  // namespace plugin
