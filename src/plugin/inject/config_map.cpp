#include "plugin/inject/config_map.h"

#include <iomanip>
#include <set>
#include <sstream>

#include "base/strings.h"
#include "plugin/inject/delivery.h"
#include "plugin/kube/binaries.h"
#include "plugin/kube/selector.h"

namespace plugin {
namespace {

// A node has to meet one of the terms. What a selector of labels cannot say, such as Gt, rules out no node here.
bool has_affinity_for(const Json& pod, const Json& labels) {
  const Json& terms =
      at(pod, "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms");
  return terms.empty() || std::ranges::any_of(terms, [&](const Json& term) {
           Json expressions = Json::array();
           for (const Json& one : at(term, "/matchExpressions")) {
             if (at(one, "/operator") != "Gt" && at(one, "/operator") != "Lt") expressions.push_back(one);
           }
           return Selector{"", read_selector({{"matchExpressions", expressions}})}.matches(labels);
         });
}

}  // namespace

std::string architecture_for(const Kubectl& kubectl, const Json& pod) {
  const Json selector = own_node_selector(pod);
  if (!text_at(selector, "/kubernetes.io~1arch").empty()) return text_at(selector, "/kubernetes.io~1arch");
  const Output listed =
      kubectl.attempt({"get", "nodes", "-o", "json", "--selector=" + Selector{"", read_selector(selector)}.text()});
  if (listed.status != 0) {
    throw Failure("cannot learn the nodes' architecture: " + reason_of(listed) +
                  "; name it, as in --arch amd64, or give --image IMAGE");
  }
  std::set<std::string> found;
  const Json nodes = Json::parse(listed.out);
  for (const Json& node : at(nodes, "/items")) {
    if (at(node, "/status/nodeInfo/operatingSystem") == "windows" ||
        !has_affinity_for(pod, at(node, "/metadata/labels"))) {
      continue;
    }
    const std::string label = text_at(node, "/metadata/labels/kubernetes.io~1arch");
    found.insert(label.empty() ? text_at(node, "/status/nodeInfo/architecture") : label);
  }
  found.erase("");
  if (found.size() == 1) return *found.begin();
  if (found.empty()) {
    throw Failure("no node fits the pod now; name the architecture, as in --arch amd64, or give --image IMAGE");
  }
  throw Failure(
      "the nodes have mixed architectures (" + join({found.begin(), found.end()}, ", ") +
      "), and a ConfigMap holds podinit for one; give --image IMAGE, or keep the pods to one with --arch NAME");
}

Json make_program_map(const std::filesystem::path& plugin, const std::string& architecture) {
  const std::string program = read_program(plugin, {"podinit", "podinit-tls"}, architecture);
  std::ostringstream name;
  name << "podinit-" << architecture << "-" << std::hex << std::setfill('0') << std::setw(16)
       << podinit::hash_of(program);
  return {{"apiVersion", "v1"},
          {"kind", "ConfigMap"},
          {"metadata", {{"name", name.str()}, {"labels", {{"podinit/program", "podinit"}}}}},
          {"immutable", true},
          {"binaryData", {{"podinit", program}}}};
}

void create_program_map(const Kubectl& kubectl, const Json& map, bool dry_run) {
  const std::string name = text_at(map, "/metadata/name");
  const Output created =
      kubectl.attempt({"create", dry_run ? "--dry-run=server" : "--dry-run=none", "-f", "-"}, {.input = map.dump()});
  if (created.status == 0) return;
  // Whoever may not create one may still use the one that is there.
  const Json there = kubectl.get_if_possible({"configmap", name});
  if (there.is_null()) throw Failure("cannot create the ConfigMap " + name + ": " + reason_of(created));
  if (at(there, "/binaryData") != map["binaryData"] || at(there, "/immutable") != true) {
    throw Failure("the ConfigMap " + name + " exists, and is not this podinit's; delete it, or give --image IMAGE");
  }
}

}  // namespace plugin
