#include "plugin/entrypoint.h"

#include <regex>
#include <sstream>

#include "plugin/binaries.h"
#include "plugin/pod.h"
#include "plugin/startup.h"

namespace plugin {
namespace {

// Stands for the spec's `args`, which replace the image's CMD.
constexpr const char* in_place_of_args = "/podinit-args";

Json run_once(const Kubectl& kubectl, Cleanup& cleanup, const Original& original, Json pod) {
  Json& container = pod["spec"]["containers"][0];
  if (!words_at(container_named(original.pod, original.container), "/args").empty()) {
    container["args"] = {in_place_of_args};
  }
  cleanup.create(pod);
  return await_container(kubectl, pod["metadata"]["name"], original.container, Until::ended)
      .at("state")
      .at("terminated");
}

// Linux refuses to execute a program with a variable of over 128 KiB, and the runtime's error names that program.
std::string find_program(const Kubectl& kubectl, Cleanup& cleanup, const Original& original) {
  Json pod = make_bare_pod(original, "-program");
  std::string too_long;
  for (int kib = 0; kib < 160; ++kib) too_long += "$(KIB)";
  pod["spec"]["containers"][0]["env"] =
      Json::array({{{"name", "KIB"}, {"value", std::string(1024, 'x')}}, {{"name", "TOO_LONG"}, {"value", too_long}}});
  const std::string message = text_at(run_once(kubectl, cleanup, original, pod), "/message");
  // runc's words and crun's, for a program that is there and for one that is not.
  for (const char* pattern :
       {R"(exec ([^\n]+): argument list too long)", R"re(exec: \\?"([^"\\]+)\\?")re", R"(`([^`]+)`)"}) {
    if (std::smatch match; std::regex_search(message, match, std::regex(pattern))) return match[1];
  }
  return "";
}

std::optional<Words> find_arguments(const Kubectl& kubectl, Cleanup& cleanup, const Original& original,
                                    const std::string& program) {
  Json pod = make_bare_pod(original, "-arguments");
  Json& container = pod["spec"]["containers"][0];
  std::filesystem::path place = program;
  if (place.is_relative()) {
    const std::string folder = "/.podinit-stub/a/b";  // deep enough for a path that begins with ../
    container["workingDir"] = folder;
    container["env"] = Json::array({{{"name", "PATH"}, {"value", folder}}});
    place = (folder / place).lexically_normal();
  }
  mount_tools(pod, container, original);
  container["volumeMounts"].push_back({{"name", tools_volume}, {"mountPath", place.string()}, {"subPath", stub_key}});
  if (run_once(kubectl, cleanup, original, pod).at("exitCode") != 0) return std::nullopt;

  std::istringstream log(
      kubectl.must("read the image's arguments", {"logs", pod["metadata"]["name"], "-c", original.container}));
  Words words{program};
  for (std::string word; std::getline(log, word, '\0') && !log.eof();) words.push_back(word);
  return words;
}

}  // namespace

std::string stub_script() {
  return std::string("#!") + tools_folder + "/podinit-shell sh\nfor word; do printf '%s\\0' \"$word\"; done; echo\n";
}

std::optional<Words> command_from_cluster(const Kubectl& kubectl, Cleanup& cleanup, const Original& original) {
  const Words args = words_at(container_named(original.pod, original.container), "/args");
  say("waiting for two short-lived pods to show the image's ENTRYPOINT; -- COMMAND skips that");
  const std::string program = find_program(kubectl, cleanup, original);
  if (program == in_place_of_args) return args;
  std::optional<Words> words = program.empty() ? std::nullopt : find_arguments(kubectl, cleanup, original, program);
  if (!words) return std::nullopt;
  if (!args.empty()) words->pop_back();
  return escape_for_spec(*words) + args;
}

}  // namespace plugin
