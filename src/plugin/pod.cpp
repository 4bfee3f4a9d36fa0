#include "plugin/pod.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace plugin {
namespace {

// 0 for a container that does well, or has not had its turn.
int trouble_of(const Json& pod, const Json& container) {
  const Json status = status_of(pod, text_at(container, "/name"));
  const Json& init = at(pod, "/spec/initContainers");
  const bool runs_once =
      std::find(init.begin(), init.end(), container) != init.end() && !container.contains("restartPolicy");
  const Json& ended = at(status, "/state/terminated/exitCode");
  const std::string waiting = text_at(status, "/state/waiting/reason");
  if (status.is_null() || ended == 0 || waiting == "PodInitializing") return 0;
  if (!ended.is_null() || (!waiting.empty() && waiting != "ContainerCreating")) return 4;
  if (runs_once) return 3;
  const bool restarted = at(status, "/restartCount") != 0;
  return (at(status, "/ready") == true ? 0 : 2) + (restarted ? 1 : 0);
}

int trouble_of(const Json& pod) {
  int worst = 0;
  for (const Json& container : containers_of(pod)) worst = std::max(worst, trouble_of(pod, container));
  return at(pod, "/metadata/deletionTimestamp").is_null() ? worst : -1;
}

std::string selector_of(const Json& object) {
  const Json& selector = at(object, "/spec/selector");
  const bool has_terms = selector.contains("matchLabels") || selector.contains("matchExpressions");
  std::string terms;
  for (const auto& label : (has_terms ? at(selector, "/matchLabels") : selector).items()) {
    terms += "," + label.key() + "=" + label.value().get<std::string>();
  }
  for (const Json& term : at(selector, "/matchExpressions")) {
    const std::string operation = text_at(term, "/operator");
    terms += (operation == "DoesNotExist" ? ",!" : ",") + text_at(term, "/key");
    if (operation != "In" && operation != "NotIn") continue;
    std::string values;
    for (const std::string& value : words_at(term, "/values")) values += "," + value;
    terms += (operation == "In" ? " in (" : " notin (") + values.substr(1) + ")";
  }
  return terms.empty() ? "" : terms.substr(1);
}

}  // namespace

std::optional<std::string> template_pointer(const Json& object) {
  static const std::map<std::string, std::string> pointers{
      {"/Pod", ""},
      {"/ReplicationController", "/spec/template"},
      {"apps/Deployment", "/spec/template"},
      {"apps/ReplicaSet", "/spec/template"},
      {"apps/StatefulSet", "/spec/template"},
      {"apps/DaemonSet", "/spec/template"},
      {"batch/Job", "/spec/template"},
      {"batch/CronJob", "/spec/jobTemplate/spec/template"},
  };
  // By the API group too: a custom resource may be called Job.
  const std::string version = text_at(object, "/apiVersion");
  const std::string group = version.find('/') == std::string::npos ? "" : version.substr(0, version.find('/'));
  const auto found = pointers.find(group + "/" + text_at(object, "/kind"));
  return found == pointers.end() ? std::nullopt : std::optional(found->second);
}

Json find_pod(const Kubectl& kubectl, const std::string& target, bool or_template) {
  const std::string name = target.find('/') == std::string::npos ? "pod/" + target : target;
  Json object = kubectl.get("read " + name, {"--", name});
  if (text_at(object, "/kind") == "Pod") return object;
  if (const std::string selector = selector_of(object); !selector.empty()) {
    const Json pods = kubectl.get("list the pods of " + name, {"pods", "--selector", selector}).at("items");
    const auto rank = [](const Json& pod) {
      return std::pair(trouble_of(pod), text_at(pod, "/metadata/creationTimestamp"));
    };
    const auto worst = std::max_element(pods.begin(), pods.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });
    if (worst != pods.end()) return *worst;
  }
  const std::optional<std::string> pointer = template_pointer(object);
  if (!or_template || !pointer) throw Failure(name + " has no pod; name a pod, or a workload that has one");
  Json pod = at(object, *pointer);
  pod["metadata"]["name"] = at(object, "/metadata/name");
  pod["metadata"]["namespace"] = at(object, "/metadata/namespace");
  return pod;
}

std::vector<Json> containers_of(const Json& pod) {
  std::vector<Json> containers;
  for (const char* list : {"/spec/initContainers", "/spec/containers"}) {
    for (const Json& container : at(pod, list)) containers.push_back(container);
  }
  return containers;
}

Json container_named(const Json& pod, const std::string& name) {
  std::string names;
  for (const Json& container : containers_of(pod)) {
    if (text_at(container, "/name") == name) return container;
    names += (names.empty() ? "" : ", ") + text_at(container, "/name");
  }
  throw Failure("pod " + text_at(pod, "/metadata/name") + " has no container " + name + "; it has " + names);
}

Json status_of(const Json& pod, const std::string& container) {
  for (const char* list : {"/status/initContainerStatuses", "/status/containerStatuses"}) {
    for (const Json& status : at(pod, list)) {
      if (text_at(status, "/name") == container) return status;
    }
  }
  return {};
}

std::string failing_container(const Json& pod) {
  std::string name = text_at(pod, "/metadata/annotations/kubectl.kubernetes.io~1default-container");
  if (name.empty()) name = text_at(pod, "/spec/containers/0/name");
  int worst = trouble_of(pod, container_named(pod, name));
  for (const Json& container : containers_of(pod)) {
    if (trouble_of(pod, container) <= worst) continue;
    worst = trouble_of(pod, container);
    name = text_at(container, "/name");
  }
  return name;
}

bool is_podinit(const std::string& program) {
  const std::string name = std::filesystem::path(program).filename();
  return name == "podinit" || name == "podinit-tls";
}

Words escape_for_spec(Words words) {
  for (std::string& word : words) {
    for (std::size_t at = 0; (at = word.find('$', at)) != std::string::npos; at += 2) word.insert(at, "$");
  }
  return words;
}

}  // namespace plugin
