// Changes the pod templates of workloads. The filter and the live form of inject both come here.
#pragma once

#include <functional>

#include "plugin/inject/delivery.h"

namespace plugin {

struct Change {
  std::string container;  // empty for all
  bool undo = false;
  Delivery delivery = {};
  // Gives the whole command of a container whose image no tool can read, or nothing to leave that container alone.
  // Without this function, such a container is a failure.
  std::function<std::optional<Words>(const std::string& container)> learn_command = {};
  std::function<std::vector<Json>()> list_pods = {};  // in the namespace of a live workload
};

// Returns what there is to say.
Words change_templates(std::vector<Json>& objects, const Change& change);

// "Deployment/web"
std::string title_of_object(const Json& object);

}  // namespace plugin
