#include "plugin/inject/templates.h"

#include <algorithm>
#include <set>

#include "plugin/inject/unfit.h"
#include "plugin/inject/wrapping.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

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

class Injector {
 public:
  explicit Injector(const Change& change) : change_(change) {}

  Words change_all(std::vector<Json>& objects) {
    read_all_images(objects);
    for (Json& object : objects) {
      try {
        change_object(object);
      } catch (const Json::type_error& error) {
        throw Failure(title_of_object(object) +
                      " is malformed, as where a number in `command` or `args` lacks its quotes: " + error.what());
      }
    }
    if (!unlearnt_.empty()) throw Failure(explain_unlearnt());
    return remarks_;
  }

 private:
  [[nodiscard]] bool is_chosen(const Json& container) const {
    return !is_installer(container) && (change_.container.empty() || at(container, "/name") == change_.container);
  }

  void remark(const std::string& text) {
    if (std::ranges::find(remarks_, text) == remarks_.end()) remarks_.push_back(text);
  }

  void read_all_images(std::vector<Json>& objects) {
    std::set<std::string> names;
    bool found = false;
    for (Json& object : objects) {
      const Json* pod = pod_template_in(object);
      if (pod == nullptr) continue;
      for (const Json& container : containers_of(*pod)) {
        if (!is_chosen(container)) continue;
        found = true;
        if (!change_.undo && why_pod_is_unfit(object, *pod).empty()) names.insert(text_at(container, "/image"));
      }
    }
    if (!found && !change_.container.empty()) throw Failure("no pod template has a container " + change_.container);
    images_ = read_images({names.begin(), names.end()}, std::chrono::seconds(20));
    const auto is_local = [](const auto& entry) { return !entry.second.local_ids.empty(); };
    if (!change_.list_pods || std::ranges::none_of(images_, is_local)) return;
    const std::vector<Json> pods = change_.list_pods();
    for (auto& [name, image] : images_) {
      if (differs_from_running(name, image, pods)) {
        image = {.why_unknown = "docker's copy is not the one that the pods run"};
      }
    }
  }

  [[nodiscard]] std::string explain_unlearnt() const {
    return "cannot learn the ENTRYPOINT of " + join(unlearnt_, ", ") +
           ". For each, do one of these: give the container a `command:`; make its image readable to crane, skopeo or "
           "docker; or apply the workload as it is and run kubectl podinit inject TYPE/NAME, which asks the cluster. " +
           (first_complaint_.empty() ? "None of those three tools is installed"
                                     : "For the first image, " + first_complaint_);
  }

  void change_object(Json& object) {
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
    if (change_.undo) return change_pod(object, *pod);
    if (const std::string why = why_pod_is_unfit(object, *pod); !why.empty()) return remark(left + why);
    for (const Json& container : chosen) {
      const std::string image = text_at(container, "/image");
      if (images_.at(image).os == "windows") return remark(left + image + " is a Windows image");
    }
    change_pod(object, *pod);
  }

  void change_pod(const Json& workload, Json& pod) {
    Json notes = notes_of(pod);
    bool any = false;
    for (const char* list : {"initContainers", "containers"}) {
      if (!pod["spec"].contains(list)) continue;
      for (Json& container : pod["spec"][list]) {
        if (!is_chosen(container)) continue;
        const std::string name = text_at(container, "/name");
        if (change_.undo) container = unwrap(container, std::exchange(notes[name], nullptr)).container;
        if (!change_.undo) any = inject_container(workload, container, notes[name]) || any;
        if (notes[name].is_null()) notes.erase(name);
      }
    }
    set_annotation_text(pod, notes_annotation, notes.empty() ? "" : notes.dump());
    any ? add_delivery(pod, change_.delivery) : remove_delivery(pod);
  }

  std::optional<Words> find_command(const Json& container, const Image& image, const std::string& title) {
    if (std::optional<Words> command = command_of(container, image)) return command;
    const std::string name = text_at(container, "/image");
    if (image.known) {
      throw Failure("cannot learn the ENTRYPOINT of " + title + ": give it a `command:`, since " + name +
                    " has neither ENTRYPOINT nor CMD");
    }
    if (change_.learn_command) return change_.learn_command(text_at(container, "/name"));
    if (unlearnt_.empty()) first_complaint_ = image.why_unknown;
    unlearnt_.push_back(title + " (" + name + ")");
    return std::nullopt;
  }

  // Returns whether the container has podinit now.
  bool inject_container(const Json& workload, Json& container, Json& note) {
    const std::string title = "container " + text_at(container, "/name") + " in " + title_of_object(workload);
    const std::string name = text_at(container, "/image");
    const Image& image = images_.at(name);
    const Unwrapped original = unwrap(container, note);
    const bool is_wrapped = original.container != container;
    const bool is_known_from_before = !image.known && is_wrapped && is_current(note, container);
    std::string why =
        why_container_is_unfit(workload, original.container, command_of(original.container, image), image);
    if (why.empty() && is_known_from_before) return true;
    const std::optional<Words> command = why.empty() ? find_command(original.container, image, title) : std::nullopt;
    if (command) why = why_container_is_unfit(workload, original.container, command, image);
    if (!why.empty()) {
      remark((is_wrapped ? "took podinit out of " + title + ": " : "left " + title + " alone: ") + why);
      container = original.container;
      note = nullptr;
      return false;
    }
    if (!command) return is_wrapped;
    if (!image.why_unknown.empty()) {
      remark("cannot read the STOPSIGNAL of " + name + ", so podinit gets --stop-signal outside: " + image.why_unknown);
    }
    const Wrapped wrapped = wrap(original, *command, image);
    container = wrapped.container;
    note = wrapped.note;
    return true;
  }

  const Change& change_;
  std::map<std::string, Image> images_;
  Words remarks_;
  Words unlearnt_;
  std::string first_complaint_;
};

}  // namespace

std::string title_of_object(const Json& object) {
  const std::string name = text_at(object, "/metadata/name");
  return text_at(object, "/kind") + "/" + (name.empty() ? text_at(object, "/metadata/generateName") : name);
}

Words change_templates(std::vector<Json>& objects, const Change& change) {
  return Injector(change).change_all(objects);
}

}  // namespace plugin
