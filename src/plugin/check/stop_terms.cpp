#include "plugin/check/stop_terms.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "config/values.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

podinit::Micros duration_at(const Json& object, const std::string& pointer, podinit::Micros otherwise) {
  const Json& seconds = at(object, pointer);
  return seconds.is_number() ? std::clamp<std::int64_t>(seconds, 0, INT32_MAX) * podinit::second : otherwise;
}

// Of `sleep N` or `sh -c 'sleep N'`.
std::optional<podinit::Micros> time_slept_by(Words command) {
  if (command.size() == 3 && podinit::base_name(command[0]).ends_with("sh") && command[1] == "-c") {
    std::istringstream script(command[2]);
    command.assign(std::istream_iterator<std::string>(script), {});
  }
  if (command.size() != 2 || podinit::base_name(command[0]) != "sleep") return std::nullopt;
  return podinit::parse_duration(command[1]);
}

void read_hook(const Json& hook, StopTerms& terms) {
  if (hook.contains("sleep")) {
    terms.hook = Hook::sleep_action;
    terms.hook_sleeps = duration_at(hook, "/sleep/seconds", 0);
  } else if (!hook.is_null()) {
    const std::optional<podinit::Micros> time = time_slept_by(words_at(hook, "/exec/command"));
    terms.hook = time ? Hook::sleep_command : Hook::other;
    terms.hook_sleeps = time.value_or(0);
  }
}

Words environment_of(const Json& container, const Image& image) {
  std::map<std::string, std::string> entries;
  for (const std::string& entry : image.environment) entries[entry.substr(0, entry.find('='))] = entry;
  for (const Json& variable : at(container, "/env")) {
    entries[text_at(variable, "/name")] = text_at(variable, "/name") + "=" + text_at(variable, "/value");
  }
  Words environment;
  for (const auto& entry : entries) environment.push_back(entry.second);
  return environment;
}

}  // namespace

std::string running_image(const Json& pod, const Json& container) {
  const std::string name = text_at(container, "/image");
  const std::string repository = name.substr(0, name.find(':', name.rfind('/') + 1));
  const std::string id = text_at(status_of(pod, text_at(container, "/name")), "/imageID");
  const std::size_t digest = id.find('@');
  const bool has_digest = digest != std::string::npos && id.substr(0, digest).ends_with(repository);
  return has_digest && name.find('@') == std::string::npos ? repository + id.substr(digest) : name;
}

StopTerms stop_terms_of(const Json& pod, const Json& container, const Image& image) {
  StopTerms terms;
  // Only a runtime that follows lifecycle.stopSignal reports one in the status. containerd does from 2.3.
  const auto reported = podinit::parse_signal(text_at(status_of(pod, text_at(container, "/name")), "/stopSignal"));
  const auto asked = podinit::parse_signal(text_at(container, "/lifecycle/stopSignal"));
  const int of_image = podinit::parse_signal(image.stop_signal).value_or(SIGTERM);
  terms.signal = reported.value_or(asked.value_or(of_image));
  if (!reported && terms.signal != of_image) terms.signal_of_image = of_image;
  terms.signal_is_assumed = !reported && (!image.known || terms.signal != of_image);
  terms.grace = duration_at(pod, "/spec/terminationGracePeriodSeconds", terms.grace);
  read_hook(at(container, "/lifecycle/preStop"), terms);
  terms.shares_pids = shares_pids(pod);
  terms.environment = environment_of(container, image);
  return terms;
}

std::string signal_text(int signal) {
  const std::string name(podinit::signal_name(signal));
  return name.empty() ? "signal " + std::to_string(signal) : "SIG" + name;
}

}  // namespace plugin
