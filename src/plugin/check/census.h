// Sorts pods into workloads, and picks one pod to stand for each.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

struct Sample {
  std::string workload;  // as TYPE/NAME
  Json pod;
};

// Init containers too.
std::vector<Json> running_containers(const Json& pod);

// Leaves out a workload in which nothing runs. `jobs` are those that could be listed: they name their CronJobs.
std::vector<Sample> sample_workloads(const std::vector<Json>& pods, const Json& jobs);

}  // namespace plugin
