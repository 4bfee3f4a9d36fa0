#include "plugin/inject.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "plugin/image.h"
#include "plugin/pod.h"

namespace plugin {
namespace {

constexpr const char* installer = "podinit-install";
constexpr const char* binary_folder = "/.podinit";
constexpr const char* hold_folder = "/.podinit-hold";
constexpr int nonroot = 65532;

std::string read_input(const std::string& file) {
  std::ifstream opened;
  if (file != "-") opened.open(file, std::ios::binary);
  std::istream& input = file == "-" ? std::cin : opened;
  std::ostringstream content;
  errno = input ? 0 : errno;
  if (input) content << input.rdbuf();
  if (!input || errno == EISDIR) throw Failure("cannot read " + file + ": " + std::strerror(errno));
  std::string text = content.str();
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');  // or kubectl sees one comment
  return text;
}

// kubectl reads and writes the YAML, so every value keeps the type that it has for the cluster.
Output convert(const std::string& manifests, const std::string& format) {
  return Kubectl{}.attempt({"patch", "--local", "-f", "-", "--type", "merge", "-p", "{}", "-o", format},
                           {.input = manifests});
}

std::vector<Json> parse_manifests(const std::string& manifests, const std::string& file) {
  const Output output = convert(manifests, "json");
  const bool is_empty = output.err.find("no objects passed") != std::string::npos;
  if (output.status != 0 && !is_empty) {
    throw Failure("cannot read " + (file == "-" ? "stdin" : file) + ": " + reason_of(output));
  }
  std::vector<Json> objects;
  for (std::istringstream stream(output.out); !(stream >> std::ws).eof();) stream >> objects.emplace_back();
  return objects;
}

std::string write_json(const std::vector<Json>& objects) {
  const Json all = objects.size() == 1 ? objects[0] : Json{{"apiVersion", "v1"}, {"kind", "List"}, {"items", objects}};
  return all.dump(2) + "\n";
}

// kubectl writes nothing between two objects, so a third marks each place.
std::string write_yaml(const std::vector<Json>& objects) {
  const std::string mark = "apiVersion: podinit/v1\nkind: Separator\n";
  std::string stream;
  for (const Json& object : objects) {
    stream += (stream.empty() ? "" : R"({"apiVersion": "podinit/v1", "kind": "Separator"})") + object.dump();
  }
  Output output = convert(stream, "yaml");
  if (output.status != 0) throw Failure("cannot write the manifests: " + reason_of(output));
  for (std::size_t at = 0; (at = output.out.find(mark, at)) != std::string::npos;) {
    output.out.replace(at, mark.size(), "---\n");
  }
  return output.out;
}

// Unless the list has an entry of that name.
void add(Json& list, const Json& entry) {
  const auto same_name = [&](const Json& other) { return at(other, "/name") == entry["name"]; };
  if (std::none_of(list.begin(), list.end(), same_name)) list.push_back(entry);
}

// Admitted wherever the pod is, and with no effect on its requests or its class of service.
Json make_installer(const Json& pod, const std::string& image) {
  Json container{{"name", installer},
                 {"image", image},
                 {"command", {"/podinit", "--install", binary_folder}},
                 {"volumeMounts", Json::array({{{"name", "podinit"}, {"mountPath", binary_folder}}})}};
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

void wrap(Json& container, const std::string& owner) {
  const std::string podinit = std::string(binary_folder) + "/podinit";
  const std::optional<Words> command =
      command_of(container, read_image(text_at(container, "/image"), std::chrono::seconds(20)));
  if (!command) {
    throw Failure("cannot learn the ENTRYPOINT of container " + text_at(container, "/name") + " in " + owner +
                  ": give it a `command:`, or install crane, skopeo or docker with access to " +
                  text_at(container, "/image"));
  }
  if (!is_podinit(command->front())) {
    const auto args = static_cast<std::ptrdiff_t>(words_at(container, "/args").size());
    const std::string signal = text_at(container, "/lifecycle/stopSignal");
    container["command"] = Words{podinit} + (signal.empty() ? Words{} : Words{"--stop-signal", signal}) + Words{"--"} +
                           Words(command->begin(), command->end() - args);
    add(container["volumeMounts"], {{"name", "podinit"}, {"mountPath", binary_folder}, {"readOnly", true}});
  }
  add(container["volumeMounts"], {{"name", "podinit-hold"}, {"mountPath", hold_folder}, {"readOnly", true}});
  add(container["env"], {{"name", "PODINIT_HOLD_FILE"}, {"value", std::string(hold_folder) + "/hold"}});
}

// Returns how many containers it has found.
int inject_into(Json& pod, const std::string& owner, const InjectOptions& options) {
  Json& spec = pod["spec"];
  int found = 0;
  for (const char* list : {"initContainers", "containers"}) {
    if (!spec.contains(list)) continue;
    for (Json& container : spec[list]) {
      const std::string name = text_at(container, "/name");
      if (name == installer || (!options.container.empty() && name != options.container)) continue;
      wrap(container, owner);
      ++found;
    }
  }
  if (found == 0) return 0;
  const Json item{{"path", "hold"}, {"fieldRef", {{"fieldPath", "metadata.annotations['podinit/hold']"}}}};
  add(spec["volumes"], {{"name", "podinit"}, {"emptyDir", Json::object()}});
  add(spec["volumes"], {{"name", "podinit-hold"}, {"downwardAPI", {{"items", Json::array({item})}}}});
  Json& init = spec["initContainers"];
  const auto known = std::find_if(init.begin(), init.end(), [](const Json& c) { return at(c, "/name") == installer; });
  if (known != init.end()) {
    (*known)["image"] = options.image;
  } else {
    if (init.is_null()) init = Json::array();
    init.insert(init.begin(), make_installer(pod, options.image));
  }
  return found;
}

}  // namespace

void inject(const InjectOptions& options) {
  const std::string input = read_input(options.file);
  std::vector<Json> objects = parse_manifests(input, options.file);
  int found = 0;
  for (Json& object : objects) {
    const std::optional<std::string> pointer = template_pointer(object);
    if (!pointer || !at(object, *pointer + "/spec").is_object()) continue;
    const std::string owner = text_at(object, "/kind") + "/" + text_at(object, "/metadata/name");
    try {
      found += inject_into(object[Json::json_pointer(*pointer)], owner, options);
    } catch (const Json::type_error& error) {
      throw Failure(owner +
                    " is malformed, as where a number in `command` or `args` lacks its quotes: " + error.what());
    }
  }
  if (found == 0 && !options.container.empty()) throw Failure("no pod template has a container " + options.container);
  if (objects.empty()) return;

  std::cout << (Json::accept(input) ? write_json(objects) : write_yaml(objects)) << std::flush;
  if (!std::cout) throw Failure("cannot write the manifests to stdout");
}

}  // namespace plugin
