#include "plugin/kube/pod.h"

#include <algorithm>
#include <filesystem>
#include <map>

namespace plugin {
namespace {

// 0 for a container that does well, or has not had its turn.
int trouble_of_container(const Json& pod, const Json& container) {
  const Json status = status_of(pod, text_at(container, "/name"));
  const Json& ended = at(status, "/state/terminated/exitCode");
  const std::string waiting = text_at(status, "/state/waiting/reason");
  if (status.is_null() || ended == 0 || waiting == "PodInitializing") return 0;
  if (!ended.is_null() || (!waiting.empty() && waiting != "ContainerCreating")) return 4;
  if (runs_once(pod, container)) return 3;
  const bool restarted = at(status, "/restartCount") != 0;
  return (at(status, "/ready") == true ? 0 : 2) + (restarted ? 1 : 0);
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
      {"argoproj.io/Rollout", "/spec/template"},
      {"apps.openshift.io/DeploymentConfig", "/spec/template"},
      {"/DeploymentConfig", "/spec/template"},
  };
  // By the API group too: a custom resource may be called Job.
  const std::string version = text_at(object, "/apiVersion");
  const std::string group = version.find('/') == std::string::npos ? "" : version.substr(0, version.find('/'));
  const auto found = pointers.find(group + "/" + text_at(object, "/kind"));
  return found == pointers.end() ? std::nullopt : std::optional(found->second);
}

bool runs_once(const Json& pod, const Json& container) {
  const Json& init = at(pod, "/spec/initContainers");
  return std::find(init.begin(), init.end(), container) != init.end() && !container.contains("restartPolicy");
}

int trouble_of(const Json& pod) {
  int worst = 0;
  for (const Json& container : containers_of(pod)) worst = std::max(worst, trouble_of_container(pod, container));
  return at(pod, "/metadata/deletionTimestamp").is_null() ? worst : -1;
}

Json controller_of(const Json& object) {
  for (const Json& owner : at(object, "/metadata/ownerReferences")) {
    if (at(owner, "/controller") == true) return owner;
  }
  return {};
}

std::string resource_of(const Json& owner) {
  const std::string version = text_at(owner, "/apiVersion");
  const std::size_t slash = version.find('/');
  return text_at(owner, "/kind") + (slash == std::string::npos ? "" : "." + version.substr(0, slash));
}

Json events_of(const Kubectl& kubectl, const Json& pod) {
  const std::string selector = "involvedObject.uid=" + text_at(pod, "/metadata/uid");
  return at(kubectl.get_if_possible({"events", "--field-selector", selector}), "/items");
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
  for (const char* list :
       {"/status/initContainerStatuses", "/status/containerStatuses", "/status/ephemeralContainerStatuses"}) {
    for (const Json& status : at(pod, list)) {
      if (text_at(status, "/name") == container) return status;
    }
  }
  return {};
}

std::string failing_container(const Json& pod) {
  std::string name = text_at(pod, "/metadata/annotations/kubectl.kubernetes.io~1default-container");
  if (name.empty()) name = text_at(pod, "/spec/containers/0/name");
  int worst = trouble_of_container(pod, container_named(pod, name));
  for (const Json& container : containers_of(pod)) {
    if (trouble_of_container(pod, container) <= worst) continue;
    worst = trouble_of_container(pod, container);
    name = text_at(container, "/name");
  }
  return name;
}

std::string annotation_text(const Json& object, const char* key) {
  const Json& annotations = at(object, "/metadata/annotations");
  return annotations.contains(key) && annotations[key].is_string() ? annotations[key].get<std::string>() : "";
}

void set_annotation_text(Json& pod, const char* key, const std::string& value) {
  if (value == annotation_text(pod, key)) return;
  Json& annotations = pod["metadata"]["annotations"];
  annotations[key] = value;
  if (value.empty()) annotations.erase(key);
  if (annotations.empty()) pod["metadata"].erase("annotations");
  if (pod["metadata"].empty()) pod.erase("metadata");
}

Json notes_of(const Json& pod) {
  const Json notes = Json::parse(annotation_text(pod, notes_annotation), nullptr, false);
  return notes.is_object() ? notes : Json::object();
}

bool is_current(const Json& note, const Json& container) {
  const bool has_args = !at(container, "/args").empty();
  // A container with a command of its own takes no CMD, so its note says nothing of args.
  const bool args_changed = at(note, "/hasArgs") == !has_args;
  return at(note, "/image") == at(container, "/image") && !args_changed;
}

bool shares_pids(const Json& pod) {
  return at(pod, "/spec/shareProcessNamespace") == true || at(pod, "/spec/hostPID") == true;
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
