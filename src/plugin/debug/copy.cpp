#include "plugin/debug/copy.h"

#include <array>

#include "plugin/debug/fields.h"
#include "plugin/kube/binaries.h"

namespace plugin {
namespace {

struct Delivery {
  const char* program;
  const char* suffix;  // of its ConfigMap's name
};
constexpr std::array deliveries{Delivery{"podinit", ""}, Delivery{"podinit-shell", "-shell"}};

// With no owner, so that no controller counts it.
Json metadata_of(const Plan& plan, const std::string& name) {
  Json labels = plan.labels;
  labels[debug_label] = plan.name;
  return {{"name", name}, {"namespace", at(plan.pod, "/metadata/namespace")}, {"labels", labels}};
}

// What the kubelet, kubectl or a network plugin has noted of that one pod, such as its address.
bool is_of_that_pod(const std::string& key) {
  return key.starts_with("kubernetes.io/config.") || key.starts_with("cni.projectcalico.org/") ||
         key.starts_with("podinit/original-") || key == "vpc.amazonaws.com/pod-eni" ||
         key.ends_with("/network-status") || key.ends_with("/networks-status") || key.ends_with("/pod-networks") ||
         key.ends_with("/last-applied-configuration");
}

Json annotations_of(const Plan& plan, Purpose purpose) {
  Json kept = Json::object();
  for (const auto& annotation : at(plan.pod, "/metadata/annotations").items()) {
    const std::string& key = annotation.key();
    const std::string container = key.substr(key.find('/') + 1);
    const bool is_profile = key.starts_with("container.apparmor.") || key.starts_with("container.seccomp.");
    const bool is_there = purpose == Purpose::copy ? plan.has(container) : container == plan.container;
    if (!is_of_that_pod(key) && (!is_profile || is_there)) kept[key] = annotation.value();
  }
  // Istio takes this from an annotation too, where the copy lacks the label.
  const char* opt_out = "sidecar.istio.io/inject";
  if (purpose == Purpose::bare || at(plan.pod, "/metadata/labels/sidecar.istio.io~1inject") == "false") {
    kept[opt_out] = "false";
  }
  kept["kubectl.kubernetes.io/default-container"] = plan.container;
  return kept;
}

Json make_pod(const Plan& plan, const std::string& name, Purpose purpose) {
  Json metadata = metadata_of(plan, name);
  const Json spec = make_spec(plan, purpose, metadata["annotations"] = annotations_of(plan, purpose));
  return {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata}, {"spec", spec}};
}

}  // namespace

std::vector<Json> make_config_maps(const Plan& plan, const Json& binaries) {
  std::vector<Json> maps;
  maps.reserve(deliveries.size());
  for (const auto& [program, suffix] : deliveries) {
    maps.push_back({{"apiVersion", "v1"},
                    {"kind", "ConfigMap"},
                    {"metadata", metadata_of(plan, plan.name + suffix)},
                    {"binaryData", {{program, binaries.at(program)}}}});
  }
  return maps;
}

void mount_tools(Json& pod, Json& container, const Plan& plan) {
  container["volumeMounts"].push_back({{"name", tools_volume}, {"mountPath", tools_folder}, {"readOnly", true}});
  Json projected{{"defaultMode", 0555}};
  for (const Delivery& one : deliveries) {
    projected["sources"].push_back({{"configMap", {{"name", plan.name + one.suffix}}}});
  }
  pod["spec"]["volumes"].push_back({{"name", tools_volume}, {"projected", projected}});
}

Json make_copy(const Plan& plan) {
  Json copy = make_pod(plan, plan.name, Purpose::copy);
  for (const char* list : {"initContainers", "containers"}) {
    if (!copy["spec"].contains(list)) continue;
    for (Json& container : copy["spec"][list]) {
      if (container["name"] == plan.container) mount_tools(copy, container, plan);
    }
  }
  return copy;
}

Json make_bare_pod(const Plan& plan, const std::string& suffix) {
  return make_pod(plan, plan.name + suffix, Purpose::bare);
}

}  // namespace plugin
