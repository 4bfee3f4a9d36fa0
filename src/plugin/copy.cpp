#include "plugin/copy.h"

#include <algorithm>

#include "plugin/binaries.h"
#include "plugin/pod.h"

namespace plugin {
namespace {

constexpr int longest_session_seconds = 8 * 3600;
constexpr int longest_grace_seconds = 10;

void erase(Json& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) object.erase(key);
}

// With none of the original's labels or owners, so that no Service or controller selects it.
Json metadata_of(const Original& original, const std::string& name) {
  return {{"name", name},
          {"namespace", at(original.pod, "/metadata/namespace")},
          {"labels", {{"podinit/debug", original.name}}}};
}

Json annotations_of(const Json& pod) {
  Json kept = Json::object();
  for (const auto& annotation : at(pod, "/metadata/annotations").items()) {
    const std::string& key = annotation.key();
    const bool is_of_that_pod = key.starts_with("kubernetes.io/config.") || key.starts_with("cni.projectcalico.org/") ||
                                key.ends_with("/network-status") || key.ends_with("/pod-networks") ||
                                key.ends_with("/last-applied-configuration");
    if (!is_of_that_pod) kept[key] = annotation.value();
  }
  return kept;
}

// The original's node has the image. It may be the only one with its volumes, too.
void place(Json& spec, const Original& original) {
  spec["nodeSelector"]["kubernetes.io/arch"] = original.architecture;
  if (spec.contains("affinity")) spec["affinity"].erase("podAntiAffinity");
  const std::string node = text_at(original.pod, "/spec/nodeName");
  if (node.empty()) return;
  const Json term{{"matchFields", Json::array({{{"key", "metadata.name"}, {"operator", "In"}, {"values", {node}}}})}};
  const Json& volumes = at(spec, "/volumes");
  Json& affinity = spec["affinity"]["nodeAffinity"];
  if (std::any_of(volumes.begin(), volumes.end(),
                  [](auto& v) { return v.contains("persistentVolumeClaim") || v.contains("hostPath"); })) {
    affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"] = Json::array({term});
  } else {
    affinity["preferredDuringSchedulingIgnoredDuringExecution"].push_back({{"weight", 100}, {"preference", term}});
  }
}

Json make_pod(const Original& original, const std::string& name, Json spec) {
  erase(spec, {"nodeName", "ephemeralContainers", "readinessGates", "schedulingGates", "topologySpreadConstraints",
               "priority", "priorityClassName", "preemptionPolicy", "overhead"});
  spec["restartPolicy"] = "Never";
  spec["activeDeadlineSeconds"] = longest_session_seconds;
  spec["terminationGracePeriodSeconds"] =
      std::min(spec.value("terminationGracePeriodSeconds", 30), longest_grace_seconds);
  place(spec, original);
  return {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata_of(original, name)}, {"spec", spec}};
}

// A sidecar keeps its startup probe, which the containers after it wait for, but not its ports' names.
void number_probed_port(Json& container) {
  for (const char* pointer : {"/startupProbe/httpGet/port", "/startupProbe/tcpSocket/port"}) {
    const std::string name = text_at(container, pointer);
    for (const Json& port : at(container, "/ports")) {
      if (name.empty() || text_at(port, "/name") != name) continue;
      container[Json::json_pointer(pointer)] = at(port, "/containerPort");
    }
  }
}

void prepare_container(Json& container, const Json& pod) {
  number_probed_port(container);
  erase(container, {"ports", "livenessProbe", "readinessProbe", "lifecycle"});
  // The very image that failed, even if its tag has moved or its registry is down.
  if (at(container, "/imagePullPolicy") == "Always" &&
      !text_at(status_of(pod, container.at("name")), "/imageID").empty()) {
    container["imagePullPolicy"] = "IfNotPresent";
  }
  if (!container.contains("env")) return;
  for (Json& variable : container["env"]) {
    const std::string field = text_at(variable, "/valueFrom/fieldRef/fieldPath");
    for (const auto& label : at(pod, "/metadata/labels").items()) {
      if (field != "metadata.labels['" + label.key() + "']") continue;
      variable = {{"name", variable["name"]}, {"value", label.value()}};
    }
  }
}

// A podinit of the pod's own gives way to this one, and keeps its options.
Words held(const Words& command) {
  const Words podinit{std::string(tools_folder) + "/podinit"};
  // When a hold runs out the command starts, which must not happen with nobody there.
  const Words hold{"--hold", "before,exit", "--hold-timeout", "never"};
  if (command.empty()) return podinit + Words{"--pause", "--control"};
  if (!is_podinit(command[0])) return podinit + hold + Words{"--pause=0", "--"} + command;
  const auto end = std::ranges::find(command, "--");
  if (end == command.end() || !command[1].starts_with('-')) {
    return podinit + hold + Words(command.begin() + 1, command.end());
  }
  return podinit + Words(command.begin() + 1, end) + hold + Words(end, command.end());
}

}  // namespace

Json make_config_map(const Original& original, const Json& binaries) {
  return {{"apiVersion", "v1"},
          {"kind", "ConfigMap"},
          {"metadata", metadata_of(original, original.name)},
          {"binaryData", binaries}};
}

void mount_tools(Json& pod, Json& container, const Original& original) {
  container["volumeMounts"].push_back({{"name", tools_volume}, {"mountPath", tools_folder}, {"readOnly", true}});
  pod["spec"]["volumes"].push_back(
      {{"name", tools_volume}, {"configMap", {{"name", original.name}, {"defaultMode", 0555}}}});
}

Json make_copy(const Original& original, const Words& command, bool one_container) {
  Json spec = original.pod.at("spec");
  if (one_container) {
    spec["containers"] = Json::array({container_named(original.pod, original.container)});
    spec.erase("initContainers");
  }
  Json copy = make_pod(original, original.name, spec);
  copy["metadata"]["annotations"] = annotations_of(original.pod);
  copy["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"] = original.container;
  for (const char* list : {"initContainers", "containers"}) {
    if (!copy["spec"].contains(list)) continue;
    for (Json& container : copy["spec"][list]) {
      prepare_container(container, original.pod);
      if (container["name"] != original.container) continue;
      // A sidecar would be stopped when the other containers end.
      erase(container, {"args", "startupProbe", "restartPolicy", "restartPolicyRules"});
      container["command"] = held(command);
      mount_tools(copy, container, original);
    }
  }
  return copy;
}

Json make_bare_pod(const Original& original, const std::string& suffix) {
  Json full = container_named(original.pod, original.container);
  prepare_container(full, original.pod);
  Json container{{"terminationMessagePolicy", "FallbackToLogsOnError"}};
  for (const char* key : {"name", "image", "imagePullPolicy", "securityContext"}) {
    if (full.contains(key)) container[key] = full[key];
  }
  for (const char* pointer :
       {"/resources/requests/cpu", "/resources/requests/memory", "/resources/limits/cpu", "/resources/limits/memory"}) {
    if (!at(full, pointer).is_null()) container[Json::json_pointer(pointer)] = at(full, pointer);
  }
  Json spec{
      {"containers", Json::array({container})}, {"automountServiceAccountToken", false}, {"enableServiceLinks", false}};
  for (const char* key :
       {"serviceAccountName", "imagePullSecrets", "securityContext", "tolerations", "nodeSelector", "affinity"}) {
    if (original.pod.at("spec").contains(key)) spec[key] = original.pod.at("spec").at(key);
  }
  return make_pod(original, original.name + suffix, spec);
}

}  // namespace plugin
