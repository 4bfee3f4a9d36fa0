#include "plugin/debug/entrypoint.h"

#include <regex>
#include <sstream>

#include "plugin/kube/binaries.h"
#include "plugin/kube/pod.h"
#include "plugin/kube/startup.h"
#include "plugin/util/terminal.h"

namespace plugin {
namespace {

// Stands for the spec's `args`, which replace the image's CMD.
constexpr const char* in_place_of_args = "/podinit-args";

Json run_once(const Kubectl& kubectl, Cleanup& cleanup, const Plan& plan, Json pod) {
  Json& container = pod["spec"]["containers"][0];
  if (!words_at(container_named(plan.pod, plan.container), "/args").empty()) {
    container["args"] = {in_place_of_args};
  }
  cleanup.create(pod);
  return await_container(kubectl, pod["metadata"]["name"], plan.container, Until::ended).at("state").at("terminated");
}

// No program starts with a variable of over 8 MiB, and the runtime's error names the program. Linux refuses one of over
// 32 pages. gVisor, which may be a node's default runtime, takes any that fits into its stack of that size.
std::string find_program(const Kubectl& kubectl, Cleanup& cleanup, const Plan& plan) {
  constexpr int too_many_kib = 8 * 1024 + 64;
  Json pod = make_bare_pod(plan, "-program");
  pod["spec"]["containers"][0]["env"] =
      Json::array({{{"name", "KIB"}, {"value", std::string(1024, 'x')}},
                   {{"name", "TOO_LONG"}, {"value", join(Words(too_many_kib, "$(KIB)"), "")}}});
  std::string message;
  try {
    message = text_at(run_once(kubectl, cleanup, plan, pod), "/message");
  } catch (const Failure& failure) {
    message = failure.what();  // CRI-O fails the container's creation
  }
  // runc's words and crun's, for a program that is there and for one that is not. The next pod is safe only if this is
  // the program, so nothing looser will do.
  for (const char* pattern : {R"(exec ([^\n]+): argument list too long)", R"re(exec: \\?"([^"\\]+)\\?")re",
                              R"(exec container process[^`\n]*`([^`]+)`)", R"(executable file `([^`]+)`)"}) {
    if (std::smatch match; std::regex_search(message, match, std::regex(pattern))) return match[1];
  }
  throw Failure(message.empty() ? "the runtime did not name its program" : message);
}

Words find_arguments(const Kubectl& kubectl, Cleanup& cleanup, const Plan& plan, const std::string& program) {
  Json pod = make_bare_pod(plan, "-arguments");
  Json& container = pod["spec"]["containers"][0];
  std::filesystem::path place = program;
  if (place.is_relative()) {
    const std::string folder = "/.podinit-stub/a/b";  // deep enough for a path that begins with ../
    container["workingDir"] = folder;
    container["env"] = Json::array({{{"name", "PATH"}, {"value", folder}}});
    place = (folder / place).lexically_normal();
  }
  mount_tools(pod, container, plan);
  container["volumeMounts"].push_back({{"name", tools_volume}, {"mountPath", place.string()}, {"subPath", stub_key}});
  if (run_once(kubectl, cleanup, plan, pod).at("exitCode") != 0) {
    throw Failure("the arguments of " + program + " could not be read");
  }

  std::istringstream log(
      kubectl.must("read the image's arguments", {"logs", pod["metadata"]["name"], "-c", plan.container}));
  Words words{program};
  for (std::string word; std::getline(log, word, '\0') && !log.eof();) words.push_back(word);
  return words;
}

}  // namespace

std::string stub_script() {
  return std::string("#!") + tools_folder + "/podinit-shell sh\nfor word; do printf '%s\\0' \"$word\"; done; echo\n";
}

Words command_from_cluster(const Kubectl& kubectl, Cleanup& cleanup, const Plan& plan, const std::string& shortcut) {
  if (const std::string runtime = text_at(plan.pod, "/spec/runtimeClassName"); !runtime.empty()) {
    throw Failure("asking the runtime " + runtime +
                  " might start the program, and crane, skopeo and docker do not know it");
  }
  Words args = words_at(container_named(plan.pod, plan.container), "/args");
  say("waiting for two short-lived pods to show the image's ENTRYPOINT; " + shortcut + " skips that");
  const std::string program = find_program(kubectl, cleanup, plan);
  if (program == in_place_of_args) return args;
  Words words = find_arguments(kubectl, cleanup, plan, program);
  if (!args.empty()) words.pop_back();
  return escape_for_spec(words) + args;
}

}  // namespace plugin
