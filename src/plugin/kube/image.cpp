#include "plugin/kube/image.h"

#include <future>

#include "plugin/kube/pod.h"
#include "plugin/util/parallel.h"

namespace plugin {
namespace {

constexpr std::size_t images_at_once = 8;

// skopeo refuses a name that has both a tag and a digest.
std::string without_tag_beside_digest(const std::string& name) {
  const std::size_t digest = name.find('@');
  const std::size_t tag = name.find_last_of(":/", digest);
  const bool has_both = digest != std::string::npos && tag != std::string::npos && name[tag] == ':';
  return has_both ? name.substr(0, tag) + name.substr(digest) : name;
}

struct Tool {
  Words command;
  const char* config;
  const char* os;
  const char* platform_flag;  // before an architecture; null if the tool takes whichever there is
};

// An image for several platforms need not have the tool's default one. Its ENTRYPOINT is the same on each.
std::optional<Output> ask(const Tool& tool, std::chrono::seconds limit) {
  std::optional<Output> first = run(tool.command, {.limit = limit});
  const auto lacks_platform = [](const Output& output) {
    return output.err.find("no child with platform") != std::string::npos ||
           output.err.find("no image found in") != std::string::npos;
  };
  if (!first || tool.platform_flag == nullptr || !lacks_platform(*first)) return first;
  for (const std::string architecture : {"arm64", "amd64", "arm", "s390x", "ppc64le", "riscv64"}) {
    std::optional<Output> output = run(tool.command + Words{tool.platform_flag + architecture}, {.limit = limit});
    if (!output || !lacks_platform(*output)) return output;
  }
  return first;
}

}  // namespace

Image read_image(const std::string& name, std::chrono::seconds limit) {
  if (name.empty() || name.starts_with('-')) return {.why_unknown = "'" + name + "' is not an image's name"};
  const std::string exact = without_tag_beside_digest(name);
  const std::vector<Tool> tools{
      {{"crane", "config", exact}, "/config", "/os", "--platform=linux/"},
      {{"skopeo", "inspect", "--config", "--override-os", "linux", "docker://" + exact},
       "/config",
       "/os",
       "--override-arch="},
      {{"docker", "image", "inspect", exact}, "/0/Config", "/0/Os", nullptr},
  };
  std::vector<std::future<std::optional<Output>>> answers;
  answers.reserve(tools.size());
  for (const Tool& tool : tools) {
    answers.push_back(std::async(std::launch::async, [&] { return ask(tool, limit); }));
  }
  std::string why_unknown;
  for (std::size_t index = 0; index < tools.size(); ++index) {
    const std::optional<Output> output = answers[index].get();
    if (!output) continue;
    const Json answer = Json::parse(output->out, nullptr, false);
    const Json& config = at(answer, tools[index].config);
    if (output->status == 0 && config.is_object()) {
      const std::string id = text_at(answer, "/0/Id");
      return {true,
              "",
              words_at(config, "/Entrypoint"),
              words_at(config, "/Cmd"),
              words_at(config, "/Env"),
              text_at(config, "/StopSignal"),
              text_at(answer, tools[index].os),
              id.empty() ? Words{} : Words{id} + words_at(answer, "/0/RepoDigests")};
    }
    why_unknown += (why_unknown.empty() ? "" : "; ") + tools[index].command[0] + ": " + reason_of(*output);
  }
  return {.why_unknown = why_unknown};
}

std::map<std::string, Image> read_images(const Words& names, std::chrono::seconds limit, Clock::time_point last_start) {
  std::map<std::string, Image> images;
  for (const std::string& name : names) images[name] = {};
  in_parallel(names.size(), images_at_once, [&](std::size_t index) {
    if (Clock::now() < last_start) images.at(names[index]) = read_image(names[index], limit);
  });
  return images;
}

bool differs_from_running(const std::string& name, const Image& image, const std::vector<Json>& pods) {
  const auto digest_of = [](const std::string& id) { return id.substr(id.rfind(':') + 1); };
  bool runs = false;
  for (const Json& pod : pods) {
    for (const Json& container : containers_of(pod)) {
      const std::string running = text_at(status_of(pod, text_at(container, "/name")), "/imageID");
      if (at(container, "/image") != name || running.empty()) continue;
      runs = true;
      for (const std::string& id : image.local_ids) {
        if (digest_of(id) == digest_of(running)) return false;
      }
    }
  }
  return runs && !image.local_ids.empty();
}

std::optional<Words> command_of(const Json& container, const Image& image) {
  const Words args = words_at(container, "/args");
  if (const Words command = words_at(container, "/command"); !command.empty()) return command + args;
  const Words command = escape_for_spec(image.entrypoint) + (args.empty() ? escape_for_spec(image.cmd) : args);
  return !image.known || command.empty() ? std::nullopt : std::optional(command);
}

}  // namespace plugin
