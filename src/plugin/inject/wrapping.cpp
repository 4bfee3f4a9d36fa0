#include "plugin/inject/wrapping.h"

#include <algorithm>
#include <csignal>

#include "base/signals.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

constexpr const char* injected_podinit = "/.podinit/podinit";

Json binary_mount() { return {{"name", binary_volume}, {"mountPath", binary_folder}, {"readOnly", true}}; }
Json hold_mount() { return {{"name", hold_volume}, {"mountPath", "/.podinit-hold"}, {"readOnly", true}}; }
Json hold_variable() { return {{"name", "PODINIT_HOLD_FILE"}, {"value", "/.podinit-hold/hold"}}; }

// In place of a STOPSIGNAL that is unknown. In a pod, only the runtime sends a signal from outside.
constexpr const char* any_from_outside = "outside";

// TERM is a request anyway, and podinit would not start with one that it cannot forward.
bool needs_declaring(const std::string& name) {
  if (name == any_from_outside) return true;
  const int signal = podinit::parse_signal(name).value_or(SIGTERM);
  return signal != SIGTERM && signal != SIGKILL && signal != SIGSTOP && signal != SIGCHLD;
}

Words::const_iterator find_stop_signal(const Words& options, const std::string& signal) {
  const Words option{"--stop-signal", signal};
  return std::search(options.begin(), options.end(), option.begin(), option.end());
}

}  // namespace

void remove_entries(Json& object, const char* key, const std::function<bool(const Json&)>& matches) {
  if (!object.contains(key) || !object[key].is_array()) return;
  if (std::erase_if(object[key].get_ref<Json::array_t&>(), matches) > 0 && object[key].empty()) object.erase(key);
}

void add_entry(Json& list, const Json& entry, const char* key) {
  const auto is_same = [&](const Json& other) { return other.contains(key) && other[key] == entry[key]; };
  if (std::none_of(list.begin(), list.end(), is_same)) list.push_back(entry);
}

Unwrapped unwrap(const Json& container, const Json& note) {
  Unwrapped original{container, {}};
  const Words command = words_at(container, "/command");
  const auto dashes = std::ranges::find(command, "--");
  if (dashes != command.end() && command.front() == injected_podinit) {
    original.options.assign(command.begin() + 1, dashes);
    for (const Json& signal : at(note, "/stopSignals")) {
      const auto option = find_stop_signal(original.options, signal.get<std::string>());
      if (option != original.options.end()) original.options.erase(option, option + 2);
    }
    const Words own(dashes + 1, command.end());
    original.container["command"] = own;
    if (at(note, "/command") == Json(own)) original.container.erase("command");
    // With nothing after the dashes, `args` is the whole command, and the image's ENTRYPOINT has no part in it.
    if (own.empty() && !note.contains("command")) return {container, {}};
  } else if (!command.empty() && command.front() == injected_podinit) {
    return original;
  }
  remove_entries(original.container, "volumeMounts",
                 [](const Json& mount) { return mount == binary_mount() || mount == hold_mount(); });
  remove_entries(original.container, "env", [](const Json& variable) { return variable == hold_variable(); });
  return original;
}

Wrapped wrap(const Unwrapped& original, Words command, const Image& image) {
  Json container = original.container;
  Json note{{"image", at(container, "/image")}};
  if (!is_podinit(command.at(0)) || !original.options.empty()) {
    command.resize(command.size() - at(container, "/args").size());
    if (at(container, "/command").empty()) {
      note["command"] = command;
      note["hasArgs"] = !at(container, "/args").empty();
    }
    Words options = original.options;
    // Both, since a cluster without the feature gate drops the spec's.
    for (const std::string& signal :
         {text_at(container, "/lifecycle/stopSignal"), image.known ? image.stop_signal : any_from_outside}) {
      if (!needs_declaring(signal) || find_stop_signal(options, signal) != options.end()) continue;
      options = options + Words{"--stop-signal", signal};
      note["stopSignals"].push_back(signal);
    }
    container["command"] = Words{injected_podinit} + options + Words{"--"} + command;
    add_entry(container["volumeMounts"], binary_mount(), "mountPath");
  }
  add_entry(container["volumeMounts"], hold_mount(), "mountPath");
  add_entry(container["env"], hold_variable());
  return {container, note};
}

}  // namespace plugin
