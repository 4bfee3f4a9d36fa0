#include "plugin/debug/volumes.h"

#include "plugin/kube/binaries.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

bool is_written_by_kubelet(const std::string& kind) {
  return kind == "configMap" || kind == "secret" || kind == "downwardAPI" || kind == "projected" || kind == "image";
}

}  // namespace

Json volume_named(const Json& pod, const std::string& name) {
  for (const Json& volume : at(pod, "/spec/volumes")) {
    if (text_at(volume, "/name") == name) return volume;
  }
  return {};
}

std::set<std::string> volumes_used_by(const Json& container) {
  std::set<std::string> names;
  for (const char* list : {"/volumeMounts", "/volumeDevices"}) {
    for (const Json& use : at(container, list)) names.insert(text_at(use, "/name"));
  }
  for (const Json& variable : at(container, "/env")) {
    names.insert(text_at(variable, "/valueFrom/fileKeyRef/volumeName"));
  }
  names.erase("");
  return names;
}

std::set<std::string> volumes_written_by(const Json& container) {
  std::set<std::string> names;
  for (const char* list : {"/volumeMounts", "/volumeDevices"}) {
    for (const Json& use : at(container, list)) {
      if (at(use, "/readOnly") != true) names.insert(text_at(use, "/name"));
    }
  }
  return names;
}

std::string kind_of(const Json& volume) {
  for (const auto& field : volume.items()) {
    if (field.key() != "name") return field.key();
  }
  return "emptyDir";
}

bool outlives_pod(const Json& volume) {
  const std::string kind = kind_of(volume);
  return !is_written_by_kubelet(kind) && kind != "emptyDir" && kind != "ephemeral" && kind != "gitRepo";
}

bool is_live(const Plan& plan, const std::string& volume) {
  return outlives_pod(volume_named(plan.pod, volume)) && !plan.stand_ins.contains(volume);
}

std::vector<Json> volumes_of_copy(const Plan& plan) {
  std::set<std::string> used;
  for (const Json& container : containers_of(plan.pod)) {
    if (plan.has(text_at(container, "/name"))) used.merge(volumes_used_by(container));
  }
  std::vector<Json> volumes;
  for (const Json& volume : at(plan.pod, "/spec/volumes")) {
    if (used.contains(text_at(volume, "/name")) && text_at(volume, "/name") != tools_volume) volumes.push_back(volume);
  }
  return volumes;
}

Words shared_volumes(const Plan& plan, const Json& container) {
  Words shared;
  // The copy has a podinit of its own, in place of the one that such a container installs.
  if (is_podinit(text_at(container, "/command/0")) && text_at(container, "/command/1") == "--install") return shared;
  const std::set<std::string> of_held = volumes_used_by(container_named(plan.pod, plan.container));
  for (const std::string& name : volumes_written_by(container)) {
    if (of_held.contains(name) && !is_written_by_kubelet(kind_of(volume_named(plan.pod, name)))) shared.push_back(name);
  }
  return shared;
}

Words endangered_volumes(const Plan& plan) {
  const std::string phase = text_at(plan.pod, "/status/phase");
  if (!plan.writable || (phase != "Running" && phase != "Pending") || at(plan.pod, "/spec/nodeName").is_null()) {
    return {};
  }
  std::set<std::string> written;
  for (const Json& container : containers_of(plan.pod)) {
    if (plan.has(text_at(container, "/name"))) written.merge(volumes_written_by(container));
  }
  std::erase_if(written, [&](const std::string& name) { return !is_live(plan, name); });
  return {written.begin(), written.end()};
}

void for_each_reference(Json& object, const ReferenceVisitor& visit) {
  if (!object.is_structured()) return;
  for (const auto& field : object.items()) {
    const std::string& key = field.key();
    Json& value = field.value();
    if (key == "secret" || key == "secretKeyRef" || key == "secretRef") {
      visit("Secret", text_at(value, value.contains("secretName") ? "/secretName" : "/name"), value);
    } else if (key == "configMap" || key == "configMapKeyRef" || key == "configMapRef") {
      visit("ConfigMap", text_at(value, "/name"), value);
    } else if (object.is_array() || key == "valueFrom" || key == "projected" || key == "sources") {
      for_each_reference(value, visit);
    }
  }
}

}  // namespace plugin
