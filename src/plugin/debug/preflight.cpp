#include "plugin/debug/preflight.h"

#include <algorithm>
#include <sstream>

#include "plugin/debug/volumes.h"
#include "plugin/kube/pod.h"

namespace plugin {
namespace {

constexpr const char* controllers =
    "replicasets.apps,daemonsets.apps,statefulsets.apps,deployments.apps,jobs.batch,replicationcontrollers";

// A StatefulSet adopts only a pod with one of its names, and a Deployment none.
Selector selector_of(const Json& object) {
  const std::string kind = text_at(object, "/kind");
  const std::set<std::string> harmless{"Service", "PodDisruptionBudget", "StatefulSet", "Deployment"};
  return {kind + "/" + text_at(object, "/metadata/name"), read_selector(at(object, "/spec/selector")),
          !harmless.contains(kind)};
}

// Null for none, or for a kind whose selectors are listed anyway.
Json custom_owner_of(const Json& pod) {
  Json owner = controller_of(pod);
  const std::string version = text_at(owner, "/apiVersion");
  return version == "v1" || version.starts_with("apps/") || version.starts_with("batch/") ? Json() : owner;
}

// By the name of each object, the keys that the held container cannot do without.
std::map<std::string, std::set<std::string>> needed_settings(const Plan& plan, const std::string& kind) {
  const Json container = container_named(plan.pod, plan.container);
  Json users = Json::array({at(container, "/env"), at(container, "/envFrom")});
  for (const std::string& name : volumes_used_by(container)) users.push_back(volume_named(plan.pod, name));
  std::map<std::string, std::set<std::string>> needed;
  for_each_reference(users, [&](const std::string& its_kind, const std::string& name, const Json& reference) {
    if (its_kind != kind || at(reference, "/optional") == true || name == "kube-root-ca.crt") return;
    std::set<std::string>& keys = needed[name];
    if (reference.contains("key")) keys.insert(text_at(reference, "/key"));
    for (const Json& item : at(reference, "/items")) keys.insert(text_at(item, "/key"));
  });
  return needed;
}

// The kubelet's complaint about the original, where it names an object of that kind.
Words complaints_about(const Kubectl& kubectl, const Plan& plan, const std::string& kind) {
  const Json waiting = at(status_of(plan.pod, plan.container), "/state/waiting");
  if (waiting.is_null()) return {};
  std::set<std::string> messages{text_at(waiting, "/message")};
  for (const Json& event : events_of(kubectl, plan.pod)) messages.insert(text_at(event, "/message"));
  Words found;
  for (const std::string& message : messages) {
    const bool is_about_it = message.find(kind == "Secret" ? "ecret" : "onfig") != std::string::npos;
    const bool lacks = message.find("not found") != std::string::npos || message.find(" key") != std::string::npos;
    if (is_about_it && lacks) found.push_back("the original waits for this: " + message);
  }
  return found;
}

}  // namespace

std::string architecture_of(const Kubectl& kubectl, const Json& pod) {
  const std::string node = text_at(pod, "/spec/nodeName");
  std::string architecture = text_at(pod, "/spec/nodeSelector/kubernetes.io~1arch");
  if (!architecture.empty()) return architecture;
  return node.empty() ? text_at(kubectl.get_if_possible({"nodes"}), "/items/0/status/nodeInfo/architecture")
                      : text_at(kubectl.get_if_possible({"node", node}), "/status/nodeInfo/architecture");
}

std::optional<std::vector<Selector>> selectors_around(const Kubectl& kubectl, const Json& pod, bool or_controllers) {
  Json list = kubectl.get_if_possible({std::string("services,poddisruptionbudgets.policy,") + controllers});
  if (list.is_null() && or_controllers) list = kubectl.get_if_possible({controllers});
  if (list.is_null()) return std::nullopt;
  std::vector<Selector> selectors;
  for (const Json& object : at(list, "/items")) {
    if (Selector selector = selector_of(object); !selector.requirements.empty()) selectors.push_back(selector);
  }
  if (const Json owner = custom_owner_of(pod); !owner.is_null()) {
    selectors.push_back(selector_of(kubectl.get_if_possible({resource_of(owner), text_at(owner, "/name")})));
    if (selectors.back().requirements.empty()) return std::nullopt;
  }
  // The original would keep a copy that fits these off its node.
  for (const Json& term : at(pod, "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution")) {
    selectors.push_back({"", read_selector(at(term, "/labelSelector"))});
  }
  return selectors;
}

std::map<std::string, std::string> unusable_claims(const Kubectl& kubectl, const Plan& plan) {
  std::map<std::string, std::string> claims;  // by volume
  Words names;
  for (const Json& volume : volumes_of_copy(plan)) {
    const std::string claim = text_at(volume, "/persistentVolumeClaim/claimName");
    if (!claim.empty()) names.push_back(claims[text_at(volume, "/name")] = claim);
  }
  if (claims.empty()) return {};
  const Output output =
      kubectl.attempt(Words{"get", "--ignore-not-found", "-o", "json", "persistentvolumeclaims"} + names);
  if (output.status != 0) return {};
  const Json found = output.out.empty() ? Json() : Json::parse(output.out);
  const std::string phase = text_at(plan.pod, "/status/phase");
  const bool holds_claims = (phase == "Pending" || phase == "Running") && !at(plan.pod, "/spec/nodeName").is_null();
  std::map<std::string, std::string> unusable;
  for (const auto& [volume, name] : claims) {
    unusable[volume] = "its claim, " + name + ", does not exist";
    for (const Json& claim : found.contains("items") ? found.at("items") : Json::array({found})) {
      if (text_at(claim, "/metadata/name") != name) continue;
      unusable[volume] = "its claim, " + name + ", is for one pod at a time (ReadWriteOncePod)";
      if (!holds_claims || at(claim, "/spec/accessModes/0") != "ReadWriteOncePod") unusable.erase(volume);
    }
  }
  return unusable;
}

Words missing_settings(const Kubectl& kubectl, const Plan& plan, const std::string& kind) {
  const std::map<std::string, std::set<std::string>> needed = needed_settings(plan, kind);
  if (needed.empty()) return {};
  // A line for each object, with its name and its keys. No value leaves kubectl.
  const std::string format =
      R"({{define "one"}}{{.metadata.name}}{{range $key, $_ := .data}} {{$key}}{{end}})"
      R"({{range $key, $_ := .binaryData}} {{$key}}{{end}}{{"\n"}}{{end}})"
      R"({{if eq .kind "List"}}{{range .items}}{{template "one" .}}{{end}}{{else}}{{template "one" .}}{{end}})";
  Words arguments{"get", "--ignore-not-found", "-o", "go-template=" + format, kind};
  for (const auto& entry : needed) arguments.push_back(entry.first);
  const Output output = kubectl.attempt(arguments);
  if (output.status != 0) return complaints_about(kubectl, plan, kind);

  std::map<std::string, std::set<std::string>> present;
  std::istringstream lines(output.out);
  for (std::string line, name; std::getline(lines, line);) {
    std::istringstream words(line);
    if (words >> name) present[name].insert(std::istream_iterator<std::string>(words), {});
  }
  Words missing;
  for (const auto& [name, keys] : needed) {
    if (!present.contains(name)) missing.push_back(join({kind, name, "is missing, and the copy goes without it"}, " "));
    for (const std::string& key : present.contains(name) ? keys : std::set<std::string>()) {
      if (present[name].contains(key)) continue;
      missing.push_back(join({kind, name, "has no key", key + ",", "and the copy goes without it"}, " "));
    }
  }
  return missing;
}

}  // namespace plugin
