#include "plugin/debug.h"

#include <unistd.h>

#include <iostream>
#include <random>

#include "plugin/binaries.h"
#include "plugin/ctl.h"
#include "plugin/entrypoint.h"
#include "plugin/image.h"
#include "plugin/pod.h"
#include "plugin/startup.h"

namespace plugin {
namespace {

std::string name_of_copy(const Json& pod) {
  std::string name = text_at(pod, "/metadata/name").substr(0, 40);  // a label holds 63 characters
  name = name.substr(0, name.find_last_not_of(".-") + 1) + "-debug-";
  const std::string_view letters = "bcdfghjklmnpqrstvwxz2456789";
  std::random_device random;
  for (int count = 0; count < 5; ++count) name += letters[random() % letters.size()];
  return name;
}

std::string architecture_of(const Kubectl& kubectl, const Json& pod) {
  const std::string node = text_at(pod, "/spec/nodeName");
  std::string architecture = text_at(pod, "/spec/nodeSelector/kubernetes.io~1arch");
  if (!architecture.empty()) return architecture;
  architecture = node.empty() ? text_at(kubectl.get_if_possible({"nodes"}), "/items/0/status/nodeInfo/architecture")
                              : text_at(kubectl.get_if_possible({"node", node}), "/status/nodeInfo/architecture");
  if (!architecture.empty()) return architecture;
  say("you may not read the node, so the copy asks for an amd64 one; --arch names another");
  return "amd64";
}

// The container runs a moment before its podinit listens. This also shows the command with its variables expanded.
Json await_podinit(const Kubectl& kubectl, const Podinit& podinit) {
  const Clock::time_point give_up_at = Clock::now() + std::chrono::seconds(10);
  for (;; pause_briefly()) {
    const Output output = kubectl.attempt(podinit.exec({}, {"status", "--json"}));
    if (output.status == 0) return Json::parse(output.out);
    if (Clock::now() > give_up_at || output.err.find("Forbidden") != std::string::npos) {
      throw Failure("cannot enter pod " + podinit.pod + ": " + reason_of(output));
    }
  }
}

void show_banner(const Original& original, const Json& status, bool keep) {
  const Words command = words_at(status, "/command");
  std::cerr << "\nThis is container " << original.container << " in " << original.name << ", a copy of "
            << text_at(original.pod, "/metadata/name") << " that gets no traffic.\n";
  if (command.empty()) {
    std::cerr << "Its command is unknown. Run it here yourself, or give it after --: kubectl podinit debug POD -- "
                 "COMMAND\n\n";
  } else {
    std::cerr << "Its command has not run yet:\n\n  " << quote(command) << "\n\n"
              << "  podinit ctl continue   start it, the first time; its output goes to the copy's log\n"
              << "  podinit ctl retry      run it again once it has ended; a second continue would end the copy\n";
  }
  std::cerr << "  podinit ctl status     show the state, and what is running\n"
            << "  exit                   leave" << (keep ? "" : ", and delete the copy") << "\n\n";
}

// So that the cluster deletes the ConfigMap with the pod. Where that is not allowed, the label finds it.
void tie_to_pod(const Kubectl& kubectl, const Json& pod) {
  const std::string name = text_at(pod, "/metadata/name");
  const Json owner{{"apiVersion", "v1"}, {"kind", "Pod"}, {"name", name}, {"uid", at(pod, "/metadata/uid")}};
  const Json patch{{"metadata", {{"ownerReferences", Json::array({owner})}}}};
  static_cast<void>(kubectl.attempt({"patch", "configmap", name, "--type", "merge", "-p", patch.dump()}));
}

}  // namespace

int debug(const Kubectl& kubectl, const DebugOptions& options, const std::filesystem::path& plugin) {
  Original original{find_pod(kubectl, options.target, true)};
  original.container = options.container.empty() ? failing_container(original.pod) : options.container;
  const Json container = container_named(original.pod, original.container);
  original.architecture = options.architecture.empty() ? architecture_of(kubectl, original.pod) : options.architecture;
  original.name = name_of_copy(original.pod);
  const bool asks_image = options.command.empty() && words_at(container, "/command").empty();
  std::optional<Words> command;
  if (!options.command.empty()) command = escape_for_spec(options.command);

  if (options.dry_run) {
    if (!command) command = command_of(container, read_image(text_at(container, "/image"), std::chrono::seconds(5)));
    if (!command) say("the image's ENTRYPOINT is left out: finding it takes two pods");
    std::cout << make_copy(original, command.value_or(Words{}), options.one_container).dump(2) << '\n';
    return 0;
  }

  Json files = make_config_map(original, read_binaries(plugin, original.architecture));
  files["data"][stub_key] = stub_script();
  Cleanup cleanup(kubectl);
  cleanup.create(files);
  std::string why_unknown;
  try {
    if (asks_image) command = command_from_cluster(kubectl, cleanup, original);
  } catch (const Failure& failure) {
    why_unknown = failure.what();  // the copy may start all the same, and says why if it cannot
  }
  if (!command) command = command_of(container, read_image(text_at(container, "/image"), std::chrono::seconds(5)));
  const Json copy = cleanup.create(make_copy(original, command.value_or(Words{}), options.one_container));
  say("waiting for container " + original.container + " of the copy, " + original.name + ", to start");
  tie_to_pod(kubectl, copy);
  await_container(kubectl, original.name, original.container, Until::running);
  const Podinit podinit{original.name, original.container, std::string(tools_folder) + "/podinit"};
  const Json status = await_podinit(kubectl, podinit);

  if (!command && !why_unknown.empty()) say("cannot learn the image's ENTRYPOINT: " + why_unknown);
  if (options.keep) {
    cleanup.keep(files);
    cleanup.keep(copy);
    say("the copy stays for up to 8 hours; to delete it: " +
        quote(kubectl.command({"delete", "pod/" + original.name, "configmap/" + original.name})));
  }
  if (!options.script) show_banner(original, status, options.keep);
  const int ended = podinit.run(kubectl, options.script ? Words{"shell", "-c", *options.script} : Words{"shell"});
  if (!options.keep) say("deleting " + original.name);
  return ended;
}

}  // namespace plugin
