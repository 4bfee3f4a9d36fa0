#include "plugin/ctl.h"

#include <unistd.h>

#include <algorithm>
#include <regex>

#include "plugin/pod.h"
#include "plugin/workload.h"

namespace plugin {
namespace {

constexpr int nobody_listens = 125;

// Not /proc/1/exe, which would run the app itself where that is PID 1.
Words likely_paths(const Kubectl& kubectl, const std::string& pod, const Json& container) {
  if (const std::string program = text_at(container, "/command/0"); is_podinit(program)) return {program};
  const std::string log = kubectl.attempt({"logs", pod, "-c", text_at(container, "/name"), "--tail", "100"}).out;
  Words paths{"/podinit", "podinit"};
  std::smatch announced;
  if (std::regex_search(log, announced, std::regex(" -- (/[^ \n]{1,200}) ctl shell")) && is_podinit(announced[1])) {
    paths.insert(paths.begin(), announced[1]);
  }
  return paths;
}

}  // namespace

bool is_forbidden(const Output& output) {
  return output.status != 0 && output.err.find("Forbidden") != std::string::npos &&
         output.err.find("command terminated with exit code") == std::string::npos;
}

void require_permission(const Output& output, const std::string& pod) {
  if (is_forbidden(output)) throw Failure("cannot enter pod " + pod + ": " + reason_of(output));
}

Words stream_flags(bool is_script) {
  if (isatty(STDIN_FILENO) != 1) return {"-i"};
  return is_script ? Words{} : Words{isatty(STDOUT_FILENO) == 1 ? "-it" : "-i"};
}

std::optional<Found> find_podinit(const Kubectl& kubectl, const std::string& pod, const Json& container) {
  for (const std::string& path : likely_paths(kubectl, pod, container)) {
    const Podinit podinit{pod, text_at(container, "/name"), path};
    // `live` answers only during a hold or a wait and, unlike `status`, does not lengthen the hold.
    const Output output = kubectl.attempt(podinit.exec({}, {"live"}), {.limit = brief_limit});
    if (output.status == 0 || output.status == nobody_listens) {
      return Found{podinit, output.status == 0, !output.out.empty()};
    }
    require_permission(output, pod);
  }
  return std::nullopt;
}

int Podinit::run(const Kubectl& kubectl, const Words& words) const {
  const Words flags =
      words[0] == "shell" || words[0] == "run" ? stream_flags(words.size() > 1 && words[1] != "--") : Words{};
  return run_attached(kubectl.command(exec(flags, words)));
}

int ctl(const Kubectl& kubectl, const std::string& target, const std::string& container, const Words& words) {
  const Json pod = find_pod(kubectl, target, false);
  const std::string name = text_at(pod, "/metadata/name");
  std::vector<Found> found;
  for (const Json& each :
       container.empty() ? containers_of(pod) : std::vector<Json>(1, container_named(pod, container))) {
    if (at(status_of(pod, text_at(each, "/name")), "/state/running").is_null()) continue;
    if (const std::optional<Found> one = find_podinit(kubectl, name, each)) found.push_back(*one);
  }
  if (found.empty()) {
    throw Failure("no running container of pod " + name + (container.empty() ? "" : " named " + container) +
                  " has podinit; for a shell in a copy, use kubectl podinit debug " + name);
  }
  for (const auto better : {&Found::listens, &Found::held}) {
    if (std::ranges::any_of(found, better)) std::erase_if(found, [&](const Found& one) { return !(one.*better); });
  }
  if (found.size() > 1) {
    std::string names;
    for (const Found& one : found) names += (names.empty() ? "" : ", ") + one.podinit.container;
    throw Failure("several containers of pod " + name + " have podinit; choose with -c: " + names);
  }
  return found[0].podinit.run(kubectl, words);
}

}  // namespace plugin
