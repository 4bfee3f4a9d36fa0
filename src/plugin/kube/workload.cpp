#include "plugin/kube/workload.h"

#include <algorithm>
#include <map>

#include "plugin/kube/pod.h"
#include "plugin/kube/selector.h"

namespace plugin {
namespace {

// Tells a workload's own pods from others that have its labels. A ReplicaSet or a Job may stand in between.
class Ownership {
 public:
  Ownership(const Kubectl& kubectl, const Json& workload) : kubectl_(kubectl), workload_(workload) {}

  bool includes(const Json& pod) {
    const Json owner = controller_of(pod);
    if (owner.is_null() || is_workload(owner)) return !owner.is_null();
    const std::string resource = resource_of(owner);
    if (!lists_.contains(resource)) lists_[resource] = kubectl_.get_if_possible({resource});
    // For a user who may not list those, the name that a Deployment gives its ReplicaSet will do.
    if (lists_[resource].is_null()) {
      return text_at(owner, "/name") ==
             text_at(workload_, "/metadata/name") + "-" + text_at(pod, "/metadata/labels/pod-template-hash");
    }
    const Json& middles = at(lists_[resource], "/items");
    return std::any_of(middles.begin(), middles.end(), [&](const Json& middle) {
      return at(middle, "/metadata/uid") == at(owner, "/uid") && is_workload(controller_of(middle));
    });
  }

 private:
  [[nodiscard]] bool is_workload(const Json& owner) const {
    return at(owner, "/uid") == at(workload_, "/metadata/uid");
  }

  const Kubectl& kubectl_;
  const Json& workload_;
  std::map<std::string, Json> lists_;
};

std::vector<Json> pods_of(const Kubectl& kubectl, const Json& object, const std::string& name) {
  const bool is_cron_job = text_at(object, "/kind") == "CronJob";
  const std::string selector =
      is_cron_job ? "job-name" : Selector{"", read_selector(at(object, "/spec/selector"))}.text();
  if (selector.empty()) return {};
  auto pods =
      kubectl.get("list the pods of " + name, {"pods", "--selector", selector}).at("items").get<std::vector<Json>>();
  Ownership ownership(kubectl, object);
  if (template_pointer(object)) std::erase_if(pods, [&](const Json& pod) { return !ownership.includes(pod); });
  return pods;
}

// A StatefulSet's pods have more than its template shows.
void make_first_replica(Json& pod, const Json& set) {
  const Json& start = at(set, "/spec/ordinals/start");
  const std::string index = start.is_null() ? "0" : start.dump();
  const std::string name = text_at(set, "/metadata/name") + "-" + index;
  pod["metadata"]["name"] = name;
  pod["metadata"]["labels"]["statefulset.kubernetes.io/pod-name"] = name;
  pod["metadata"]["labels"]["apps.kubernetes.io/pod-index"] = index;
  if (const std::string service = text_at(set, "/spec/serviceName"); !service.empty()) {
    pod["spec"]["subdomain"] = service;
  }
  Json volumes = Json::array();
  for (const Json& claim : at(set, "/spec/volumeClaimTemplates")) {
    const std::string volume = text_at(claim, "/metadata/name");
    volumes.push_back({{"name", volume}, {"persistentVolumeClaim", {{"claimName", join({volume, name}, "-")}}}});
  }
  for (const Json& volume : at(pod, "/spec/volumes")) {
    const auto has_its_name = [&](const Json& other) { return at(other, "/name") == at(volume, "/name"); };
    if (std::none_of(volumes.begin(), volumes.end(), has_its_name)) volumes.push_back(volume);
  }
  pod["spec"]["volumes"] = volumes;
}

std::string with_type(const std::string& target) {
  return target.find('/') == std::string::npos ? "pod/" + target : target;
}

}  // namespace

std::vector<Json> find_pods(const Kubectl& kubectl, const std::string& target) {
  const std::string name = with_type(target);
  const Json object = kubectl.get("read " + name, {"--", name});
  return text_at(object, "/kind") == "Pod" ? std::vector<Json>(1, object) : pods_of(kubectl, object, name);
}

Json find_pod(const Kubectl& kubectl, const std::string& target, bool or_template) {
  const std::string name = with_type(target);
  Json object = kubectl.get("read " + name, {"--", name});
  if (text_at(object, "/kind") == "Pod") return object;
  const std::vector<Json> pods = pods_of(kubectl, object, name);
  const auto rank = [](const Json& pod) {
    return std::pair(trouble_of(pod), text_at(pod, "/metadata/creationTimestamp"));
  };
  if (!pods.empty()) return *std::ranges::max_element(pods, {}, rank);

  if (!or_template || !template_pointer(object)) {
    throw Failure(name + " has no pod; name a pod, or a workload that has one");
  }
  return pod_from_template(object);
}

Json pod_from_template(const Json& object) {
  Json pod = at(object, template_pointer(object).value_or(""));
  pod["metadata"]["name"] = at(object, "/metadata/name");
  pod["metadata"]["namespace"] = at(object, "/metadata/namespace");
  pod["metadata"]["ownerReferences"] = Json::array({{{"apiVersion", at(object, "/apiVersion")},
                                                     {"kind", at(object, "/kind")},
                                                     {"name", at(object, "/metadata/name")},
                                                     {"controller", true}}});
  if (text_at(object, "/kind") == "StatefulSet") make_first_replica(pod, object);
  return pod;
}

}  // namespace plugin
