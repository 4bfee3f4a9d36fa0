#include "plugin/check/census.h"

#include <map>
#include <regex>

#include "base/strings.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

std::string reference_to(const Json& owner) {
  std::string kind = text_at(owner, "/kind");
  for (char& letter : kind) letter = podinit::to_lower(letter);
  return kind + "/" + text_at(owner, "/name");
}

// `job_owners` is by a Job's uid, and null for one that has no owner.
std::string workload_of(const Json& pod, const std::map<std::string, Json>& job_owners) {
  const Json owner = controller_of(pod);
  const std::string kind = text_at(owner, "/kind");
  const std::string name = text_at(owner, "/name");
  if (owner.is_null() || kind == "Node") return "pod/" + text_at(pod, "/metadata/name");
  // Both name a ReplicaSet after themselves and its template's hash.
  for (const auto& [type, label] :
       {std::pair("deployment/", "pod-template-hash"), std::pair("rollout/", "rollouts-pod-template-hash")}) {
    const std::string suffix = "-" + text_at(pod, std::string("/metadata/labels/") + label);
    if (kind == "ReplicaSet" && name.ends_with(suffix)) return type + name.substr(0, name.size() - suffix.size());
  }
  const std::string config = text_at(pod, "/metadata/annotations/openshift.io~1deployment-config.name");
  if (kind == "ReplicationController" && !config.empty()) return "deploymentconfig/" + config;
  if (const auto job = job_owners.find(text_at(owner, "/uid")); job != job_owners.end()) {
    return reference_to(job->second.is_null() ? owner : job->second);
  }
  // A CronJob names a Job after itself and the minute.
  static const std::regex scheduled("(.+)-[0-9]{8}");
  std::smatch parts;
  return kind == "Job" && std::regex_match(name, parts, scheduled) ? "cronjob/" + parts.str(1) : reference_to(owner);
}

auto fitness_of(const Json& pod) {
  return std::tuple(at(pod, "/metadata/deletionTimestamp").is_null(), at(pod, "/status/phase") == "Running",
                    running_containers(pod).size(), text_at(pod, "/metadata/creationTimestamp"));
}

}  // namespace

std::vector<Json> running_containers(const Json& pod) {
  std::vector<Json> containers = containers_of(pod);
  std::erase_if(containers, [&](const Json& container) {
    return at(status_of(pod, text_at(container, "/name")), "/state/running").is_null();
  });
  return containers;
}

std::vector<Sample> sample_workloads(const std::vector<Json>& pods, const Json& jobs) {
  std::map<std::string, Json> job_owners;
  for (const Json& job : jobs) job_owners[text_at(job, "/metadata/uid")] = controller_of(job);
  std::map<std::pair<std::string, std::string>, const Json*> fittest;
  for (const Json& pod : pods) {
    if (running_containers(pod).empty()) continue;
    const Json*& best = fittest[{text_at(pod, "/metadata/namespace"), workload_of(pod, job_owners)}];
    if (best == nullptr || fitness_of(pod) > fitness_of(*best)) best = &pod;
  }
  std::vector<Sample> samples;
  samples.reserve(fittest.size());
  for (const auto& [key, pod] : fittest) samples.push_back({key.second, *pod});
  return samples;
}

}  // namespace plugin
