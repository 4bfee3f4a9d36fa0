#include "plugin/inject/inject.h"

#include <algorithm>
#include <iostream>
#include <set>
#include <sstream>

#include "plugin/inject/manifests.h"
#include "plugin/inject/unfit.h"
#include "plugin/inject/wrapping.h"
#include "plugin/kube/pod.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

constexpr const char* installer = "podinit-install";
constexpr const char* notes_annotation = "podinit/from-image";
constexpr const char* evictable_annotation = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes";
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

bool is_installer(const Json& container) { return at(container, "/name") == installer; }

std::string annotation_text(const Json& pod, const char* key) {
  const Json& annotations = at(pod, "/metadata/annotations");
  return annotations.contains(key) && annotations[key].is_string() ? annotations[key].get<std::string>() : "";
}

// An empty value removes it.
void set_annotation_text(Json& pod, const char* key, const std::string& value) {
  if (value == annotation_text(pod, key)) return;
  Json& annotations = pod["metadata"]["annotations"];
  annotations[key] = value;
  if (value.empty()) annotations.erase(key);
  if (annotations.empty()) pod["metadata"].erase("annotations");
  if (pod["metadata"].empty()) pod.erase("metadata");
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
  Json& spec = pod["spec"];
  const Json item{{"path", "hold"}, {"fieldRef", {{"fieldPath", "metadata.annotations['podinit/hold']"}}}};
  add_entry(spec["volumes"], {{"name", binary_volume}, {"emptyDir", Json::object()}});
  add_entry(spec["volumes"], {{"name", hold_volume}, {"downwardAPI", {{"items", Json::array({item})}}}});
  Json& init = spec["initContainers"];
  if (const auto known = std::find_if(init.begin(), init.end(), is_installer); known != init.end()) {
    (*known)["image"] = image;
  } else {
    if (init.is_null()) init = Json::array();
    init.insert(init.begin(), make_installer(pod, image));
  }
  set_evictable(pod, true);
}

void remove_installer_if_unused(Json& pod) {
  const auto is_ours = [](const Json& entry) {
    return at(entry, "/name") == binary_volume || at(entry, "/name") == hold_volume;
  };
  const auto needs_it = [&](const Json& container) {
    return !is_installer(container) && std::ranges::any_of(at(container, "/volumeMounts"), is_ours);
  };
  const std::vector<Json> containers = containers_of(pod);
  if (std::ranges::none_of(containers, is_installer) || std::ranges::any_of(containers, needs_it)) return;
  remove_entries(pod["spec"], "initContainers", is_installer);
  remove_entries(pod["spec"], "volumes", is_ours);
  set_evictable(pod, false);
}

// NOLINTNEXTLINE(misc-no-recursion): reading has bounded the depth
bool holds_pod_template(const Json& value) {
  if (!value.is_structured()) return false;
  const Json& containers = at(value, "/containers");
  bool holds =
      containers.is_array() && (at(containers, "/0").contains("image") || at(containers, "/0").contains("name"));
  for (const Json& part : value) holds = holds || holds_pod_template(part);
  return holds;
}

// Null if inject does not know where this kind keeps one.
Json* pod_template_in(Json& object) {
  const std::optional<std::string> pointer = template_pointer(object);
  return pointer && at(object, *pointer + "/spec").is_object() ? &object[Json::json_pointer(*pointer)] : nullptr;
}

std::string title_of_object(const Json& object) {
  const std::string name = text_at(object, "/metadata/name");
  return text_at(object, "/kind") + "/" + (name.empty() ? text_at(object, "/metadata/generateName") : name);
}

class Injector {
 public:
  explicit Injector(InjectOptions options) : options_(std::move(options)) {}

  // Returns what there is to say.
  Words inject_all(std::vector<Json>& objects) {
    std::set<std::string> names;
    bool found = false;
    for (Json& object : objects) {
      const Json* pod = pod_template_in(object);
      if (pod == nullptr) continue;
      for (const Json& container : containers_of(*pod)) {
        if (!is_chosen(container)) continue;
        found = true;
        if (why_pod_is_unfit(object, *pod).empty()) names.insert(text_at(container, "/image"));
      }
    }
    if (!found && !options_.container.empty()) throw Failure("no pod template has a container " + options_.container);
    images_ = read_images({names.begin(), names.end()}, std::chrono::seconds(20));
    for (Json& object : objects) {
      try {
        inject_object(object);
      } catch (const Json::type_error& error) {
        throw Failure(title_of_object(object) +
                      " is malformed, as where a number in `command` or `args` lacks its quotes: " + error.what());
      }
    }
    return remarks_;
  }

 private:
  [[nodiscard]] bool is_chosen(const Json& container) const {
    return !is_installer(container) && (options_.container.empty() || at(container, "/name") == options_.container);
  }

  void remark(const std::string& text) {
    if (std::ranges::find(remarks_, text) == remarks_.end()) remarks_.push_back(text);
  }

  void inject_object(Json& object) {
    const std::string left = "left " + title_of_object(object) + " alone: ";
    Json* pod = pod_template_in(object);
    if (pod == nullptr) {
      if (!holds_pod_template(object)) return;
      return remark(left + "it has a pod template, but inject does not know this kind of " +
                    text_at(object, "/apiVersion"));
    }
    std::vector<Json> chosen = containers_of(*pod);
    std::erase_if(chosen, [&](const Json& container) { return !is_chosen(container); });
    if (chosen.empty()) return;
    if (const std::string why = why_pod_is_unfit(object, *pod); !why.empty()) return remark(left + why);
    for (const Json& container : chosen) {
      const std::string image = text_at(container, "/image");
      if (images_.at(image).os == "windows") return remark(left + image + " is a Windows image");
    }
    inject_pod(object, *pod);
  }

  void inject_pod(const Json& workload, Json& pod) {
    Json notes = Json::parse(annotation_text(pod, notes_annotation), nullptr, false);
    if (!notes.is_object()) notes = Json::object();
    bool any = false;
    for (const char* list : {"initContainers", "containers"}) {
      if (!pod["spec"].contains(list)) continue;
      for (Json& container : pod["spec"][list]) {
        if (!is_chosen(container)) continue;
        const std::string name = text_at(container, "/name");
        any = inject_container(workload, container, notes[name]) || any;
        if (notes[name].is_null()) notes.erase(name);
      }
    }
    set_annotation_text(pod, notes_annotation, notes.empty() ? "" : notes.dump());
    if (any) return add_installer(pod, options_.image);
    remove_installer_if_unused(pod);
  }

  // Returns whether the container has podinit now.
  bool inject_container(const Json& workload, Json& container, Json& note) {
    const std::string title = "container " + text_at(container, "/name") + " in " + title_of_object(workload);
    const std::string name = text_at(container, "/image");
    const Image& image = images_.at(name);
    const Unwrapped original = unwrap(container, note);
    if (const std::string why = why_container_is_unfit(workload, original.container, image); !why.empty()) {
      remark((original.container == container ? "left " + title + " alone: " : "took podinit out of " + title + ": ") +
             why);
      container = original.container;
      note = nullptr;
      return false;
    }
    const bool was_read = at(note, "/image") == name && !note.contains("unread");
    if (!image.known && was_read && original.container != container) return true;
    if (!command_of(original.container, image)) {
      const std::string failure = "cannot learn the ENTRYPOINT of " + title + ": give it a `command:`, ";
      if (image.known) throw Failure(failure + "since " + name + " has neither ENTRYPOINT nor CMD");
      if (image.why_unknown.empty()) {
        throw Failure(failure + "or install crane, skopeo or docker with access to " + name);
      }
      throw Failure(failure + "or make " + name + " readable: " + image.why_unknown);
    }
    if (!image.why_unknown.empty()) {
      remark("cannot read the STOPSIGNAL of " + name + ", and went on: " + image.why_unknown);
    }
    const Wrapped wrapped = wrap(original, image);
    container = wrapped.container;
    note = wrapped.note;
    return true;
  }

  InjectOptions options_;
  std::map<std::string, Image> images_;
  Words remarks_;
};

}  // namespace

void inject(const InjectOptions& options) {
  Manifests manifests = read_manifests(options.file);
  const Words remarks = Injector(options).inject_all(manifests.objects);
  std::cout << text_of(manifests) << std::flush;
  if (!std::cout) throw Failure("cannot write the manifests to stdout");
  for (const std::string& remark : remarks) say(remark);
}

}  // namespace plugin
