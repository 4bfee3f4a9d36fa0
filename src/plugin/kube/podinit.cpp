#include "plugin/kube/podinit.h"

#include <regex>

#include "plugin/kube/pod.h"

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

std::optional<Found> find_podinit(const Kubectl& kubectl, const std::string& pod, const Json& container) {
  for (const std::string& path : likely_paths(kubectl, pod, container)) {
    const Podinit podinit{pod, text_at(container, "/name"), path};
    // `live` answers only during a hold or a wait and, unlike `status`, does not lengthen the hold.
    const Output output = kubectl.attempt(podinit.exec({}, {"live"}), {.limit = brief_limit});
    if (output.status == 0 || output.status == nobody_listens) {
      return Found{podinit, output.status == 0, !output.out.empty()};
    }
    require_runtime(output, pod);
  }
  return std::nullopt;
}

int Podinit::run(const Kubectl& kubectl, const Words& words) const {
  const Words flags =
      words[0] == "shell" || words[0] == "run" ? stream_flags(words.size() > 1 && words[1] != "--") : Words{};
  return run_attached(kubectl.command(exec(flags, words)));
}

}  // namespace plugin
