#include "plugin/debug/copy.h"

#include <array>

#include "plugin/debug/annotations.h"
#include "plugin/kube/binaries.h"

namespace plugin {
namespace {

struct DebugTool {
  const char* program;
  const char* suffix;  // of its ConfigMap's name
};
constexpr std::array debug_tools{DebugTool{"podinit", ""}, DebugTool{"podinit-shell", "-shell"}};

// With no owner, so that no controller counts it.
Json metadata_of(const Plan& plan, const std::string& name, Json labels) {
  labels[debug_label] = plan.name;
  return {{"name", name}, {"namespace", at(plan.pod, "/metadata/namespace")}, {"labels", labels}};
}

Json make_pod(const Plan& plan, const std::string& name, Purpose purpose) {
  Json metadata = metadata_of(plan, name, purpose == Purpose::copy ? plan.labels : plan.given_labels);
  const Json spec = make_spec(plan, purpose, metadata["annotations"] = annotations_of(plan, purpose));
  return {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata}, {"spec", spec}};
}

}  // namespace

std::vector<Json> make_config_maps(const Plan& plan, const Json& binaries) {
  std::vector<Json> maps;
  maps.reserve(debug_tools.size());
  for (const auto& [program, suffix] : debug_tools) {
    maps.push_back({{"apiVersion", "v1"},
                    {"kind", "ConfigMap"},
                    {"metadata", metadata_of(plan, plan.name + suffix, plan.labels)},
                    {"binaryData", {{program, binaries.at(program)}}}});
  }
  return maps;
}

void mount_tools(Json& pod, Json& container, const Plan& plan) {
  container["volumeMounts"].push_back({{"name", tools_volume}, {"mountPath", tools_folder}, {"readOnly", true}});
  Json projected{{"defaultMode", 0555}};
  for (const DebugTool& one : debug_tools) {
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
