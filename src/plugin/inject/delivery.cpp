#include "plugin/inject/delivery.h"

#include <algorithm>
#include <regex>
#include <sstream>

#include "plugin/inject/wrapping.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

constexpr const char* installer = "podinit-install";
constexpr const char* evictable_annotation = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
constexpr const char* selector_annotation = "podinit/added-node-selector";
constexpr const char* architecture_label = "kubernetes.io/arch";
constexpr int nonroot = 65532;

// Admitted wherever the pod is, and with no effect on its requests or its class of service.
Json make_installer(const Json& pod, const std::string& image) {
  Json container{{"name", installer},
                 {"image", image},
                 {"command", {"/podinit", "--install", binary_folder}},
                 {"volumeMounts", Json::array({{{"name", binary_volume}, {"mountPath", binary_folder}}})}};
  Json& security = container["securityContext"] = {
      {"allowPrivilegeEscalation", false}, {"readOnlyRootFilesystem", true}, {"capabilities", {{"drop", {"ALL"}}}}};
  const Json& model = at(pod, "/spec/containers/0");
  for (const char* pointer :
       {"/securityContext/runAsUser", "/securityContext/runAsNonRoot", "/securityContext/seccompProfile",
        "/resources/requests/cpu", "/resources/requests/memory", "/resources/limits/cpu", "/resources/limits/memory"}) {
    if (!at(model, pointer).is_null()) container[Json::json_pointer(pointer)] = at(model, pointer);
  }
  const bool needs_user =
      at(security, "/runAsNonRoot") == true || at(pod, "/spec/securityContext/runAsNonRoot") == true;
  if (needs_user && !security.contains("runAsUser") && at(pod, "/spec/securityContext/runAsUser").is_null()) {
    security["runAsUser"] = nonroot;
  }
  return container;
}

// The cluster autoscaler keeps a node for the sake of any emptyDir that is not in this list.
void set_evictable(Json& pod, bool evictable) {
  std::string list;
  std::istringstream names(annotation_text(pod, evictable_annotation));
  for (std::string name; std::getline(names, name, ',');) {
    if (name == binary_volume && evictable) return;
    if (name != binary_volume) list += "," + name;
  }
  if (evictable) list += std::string(",") + binary_volume;
  set_annotation_text(pod, evictable_annotation, list.empty() ? "" : list.substr(1));
}

void add_installer(Json& pod, const std::string& image) {
  Json& init = pod["spec"]["initContainers"];
  if (const auto known = std::find_if(init.begin(), init.end(), is_installer); known != init.end()) {
    (*known)["image"] = image;
  } else {
    if (init.is_null()) init = Json::array();
    init.insert(init.begin(), make_installer(pod, image));
  }
  add_entry(pod["spec"]["volumes"], {{"name", binary_volume}, {"emptyDir", Json::object()}});
  set_evictable(pod, true);
}

// A node of another architecture that joins the cluster later could not run the program.
void add_config_map(Json& pod, const Delivery& delivery) {
  add_entry(pod["spec"]["volumes"],
            {{"name", binary_volume}, {"configMap", {{"name", delivery.config_map}, {"defaultMode", 0555}}}});
  if (at(pod, "/spec/nodeSelector").contains(architecture_label)) return;
  pod["spec"]["nodeSelector"][architecture_label] = delivery.architecture;
  set_annotation_text(pod, selector_annotation, architecture_label);
}

bool has_delivery(const Json& pod) {
  return !config_map_of(pod).empty() || std::ranges::any_of(at(pod, "/spec/initContainers"), is_installer);
}

bool is_our_volume(const Json& entry) {
  return at(entry, "/name") == binary_volume || at(entry, "/name") == hold_volume;
}

void take_delivery_out(Json& pod) {
  Json& spec = pod["spec"];
  remove_entries(spec, "initContainers", is_installer);
  remove_entries(spec, "volumes", is_our_volume);
  set_evictable(pod, false);
  if (annotation_text(pod, selector_annotation).empty()) return;
  spec["nodeSelector"] = own_node_selector(pod);
  if (spec["nodeSelector"].empty()) spec.erase("nodeSelector");
  set_annotation_text(pod, selector_annotation, "");
}

}  // namespace

bool is_installer(const Json& container) { return at(container, "/name") == installer; }

std::string config_map_of(const Json& pod) {
  static const std::regex ours("podinit-[a-z0-9]+-[0-9a-f]{16}");
  for (const Json& volume : at(pod, "/spec/volumes")) {
    std::string name = text_at(volume, "/configMap/name");
    if (at(volume, "/name") == binary_volume && std::regex_match(name, ours)) return name;
  }
  return "";
}

Json own_node_selector(const Json& pod) {
  Json selector = at(pod, "/spec/nodeSelector");
  if (selector.is_object() && !annotation_text(pod, selector_annotation).empty()) selector.erase(architecture_label);
  return selector;
}

// An installer that is there already stays, with what its user has changed.
void add_delivery(Json& pod, const Delivery& delivery) {
  if (has_delivery(pod) && config_map_of(pod) != delivery.config_map) take_delivery_out(pod);
  delivery.image.empty() ? add_config_map(pod, delivery) : add_installer(pod, delivery.image);
  const Json item{{"path", "hold"}, {"fieldRef", {{"fieldPath", "metadata.annotations['podinit/hold']"}}}};
  add_entry(pod["spec"]["volumes"], {{"name", hold_volume}, {"downwardAPI", {{"items", Json::array({item})}}}});
}

void remove_delivery(Json& pod) {
  const auto needs_it = [](const Json& container) {
    return !is_installer(container) && std::ranges::any_of(at(container, "/volumeMounts"), is_our_volume);
  };
  if (has_delivery(pod) && std::ranges::none_of(containers_of(pod), needs_it)) take_delivery_out(pod);
}

}  // namespace plugin
