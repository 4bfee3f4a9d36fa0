#include "plugin/debug/banner.h"

#include <iostream>

#include "plugin/debug/annotations.h"
#include "plugin/debug/copy.h"
#include "plugin/debug/volumes.h"
#include "plugin/kube/binaries.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

Words describe_containers(const Plan& plan) {
  Words left_out;
  Words sharing;
  for (const Json& container : containers_of(plan.pod)) {
    const std::string name = text_at(container, "/name");
    if (plan.has(name)) continue;
    left_out.push_back(name);
    const std::string shares = describe_sharing(plan, container);
    if (!shares.empty()) sharing.push_back(join({shares, "; --with ", name, " starts it too"}, ""));
  }
  Words lines;
  if (!plan.added.empty()) {
    lines.push_back("started in their turn: " + join({plan.added.begin(), plan.added.end()}, ", "));
  }
  if (!left_out.empty()) {
    lines.push_back("left out: " + join(left_out, ", ") + "; --with NAME adds one, and --all-containers all");
  }
  return lines + sharing;
}

// Where the held container has it, or else its name.
std::string place_of(const Plan& plan, const std::string& volume) {
  const Json held = container_named(plan.pod, plan.container);
  Words paths;
  for (const auto& [list, path] : {std::pair{"/volumeMounts", "/mountPath"}, {"/volumeDevices", "/devicePath"}}) {
    for (const Json& use : at(held, list)) {
      if (text_at(use, "/name") == volume) paths.push_back(text_at(use, path));
    }
  }
  return paths.empty() ? "volume " + volume : join(paths, ", ");
}

Words describe_volumes(const Plan& plan) {
  Words live;
  Words lines;
  for (const Json& volume : volumes_of_copy(plan)) {
    const std::string name = text_at(volume, "/name");
    if (is_live(plan, name)) live.push_back(place_of(plan, name));
    if (plan.stand_ins.contains(name)) lines.push_back(place_of(plan, name) + " is empty: " + plan.stand_ins.at(name));
    if (kind_of(volume) == "ephemeral") {
      lines.push_back(place_of(plan, name) + " is a new claim, without the original's data: it is an ephemeral volume");
    }
  }
  if (live.empty()) return lines;
  return lines + Words{plan.writable ? "writable, with the original's live data: " + join(live, ", ")
                                     : "read-only, with the original's live data: " + join(live, ", ") +
                                           "; a write there fails unless you give --writable"};
}

std::string keys_left_out(const Json& original, const Json& kept) {
  Words gone;
  for (const auto& entry : original.items()) {
    if (!kept.contains(entry.key()) && entry.key() != debug_label) gone.push_back(entry.key());
  }
  return join(gone, ", ");
}

Words describe_left_out(const Plan& plan) {
  Words lines;
  if (const std::string gone = keys_left_out(at(plan.pod, "/metadata/labels"), plan.labels); !gone.empty()) {
    lines.push_back(
        "labels left out, so that nothing takes the copy for the original: " + gone +
        "; --label KEY=VALUE adds one, as for a NetworkPolicy, and --keep-labels all by which no controller adopts it");
  }
  const Json kept = annotations_of(plan, Purpose::copy);
  if (const std::string gone = keys_left_out(at(plan.pod, "/metadata/annotations"), kept); !gone.empty()) {
    lines.push_back("annotations left out: " + gone + "; --keep-annotation KEY keeps one");
  }
  if (const std::set<std::string> unknown = unknown_fields(plan); !unknown.empty()) {
    lines.push_back("fields left out, since this plugin does not know them: " +
                    join({unknown.begin(), unknown.end()}, ", "));
  }
  return lines;
}

Words describe_network(const Plan& plan) {
  if (at(plan.pod, "/spec/hostNetwork") != true) return {};
  return Words{plan.added.empty() ? "it is on the node's network, so a server started here takes the node's port"
                                  : "it has a network of its own, so that it takes none of the node's ports"};
}

}  // namespace

std::string describe_sharing(const Plan& plan, const Json& container) {
  const Words volumes = shared_volumes(plan, container);
  if (volumes.empty()) return "";
  return text_at(container, "/name") + " shares the volume" + (volumes.size() > 1 ? "s " : " ") + join(volumes, ", ") +
         " with " + plan.container;
}

Words describe_copy(const Plan& plan) {
  return describe_containers(plan) + describe_volumes(plan) + describe_left_out(plan) + describe_network(plan);
}

Words describe_failures(const Plan& plan, const Json& copy) {
  Words lines;
  for (const std::string& name : plan.added) {
    const Json status = status_of(copy, name);
    const Json& ended =
        at(status, at(status, "/state/terminated").is_null() ? "/lastState/terminated" : "/state/terminated");
    if (ended.is_null() || at(ended, "/exitCode") == 0) continue;
    lines.push_back("container " + name + " of the copy has failed with status " + at(ended, "/exitCode").dump() +
                    "; to see why, debug it with -c " + name);
  }
  return lines;
}

void show_banner(const Plan& plan, const Words& command, bool keep) {
  std::cerr << "\nThis is container " << plan.container << " in " << plan.name << ", a copy of "
            << text_at(plan.pod, "/metadata/name") << " that is never Ready.\n";
  if (command.empty()) {
    std::cerr << "Its command is unknown. Run it here yourself, or give it after --: kubectl podinit debug POD -- "
                 "COMMAND\n\n";
  } else {
    std::cerr << "Its command has not run yet:\n\n  " << quote(command) << "\n\n"
              << "  podinit ctl run        run it on this terminal, as often as you like\n"
              << "  podinit ctl continue   start it, the first time; its output goes to the copy's log\n"
              << "  podinit ctl retry      run it again once it has ended; a second continue would end the container\n";
  }
  std::cerr << "  podinit ctl status     show the state, and what is running\n"
            << "  exit                   leave" << (keep ? "" : ", and delete the copy") << "\n\n";
}

}  // namespace plugin
