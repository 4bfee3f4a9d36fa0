// Whatever fields a pod uses, its copy is one that the API server admits.
#include <map>
#include <sstream>
#include <vector>

#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

// The API server drops these fields from a pod while their feature gates are off.
const std::map<std::string, std::string> gate_of_field{{"hostnameOverride", "HostnameOverride"},
                                                       {"restartPolicyRules", "ContainerRestartRules"}};

std::vector<std::string> split_at_spaces(const std::string& text) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  REQUIRE(!words.empty());
  return words;
}

std::vector<std::string> known_fields(const std::string& type) {
  return split_at_spaces(query("kubectl get --raw /openapi/v3/api/v1",
                               ".components.schemas[\"io.k8s.api.core.v1." + type + "\"].properties | keys[]"));
}

// `objects` is the jq filter that finds those of that type in a pod.
void check_all_fields_used(const Namespace& space, const std::string& type, const std::string& objects) {
  const std::string used = " " + query(space.kubectl("get pods -o json"), ".items[] | " + objects + " | keys[]") + " ";
  for (const std::string& field : known_fields(type)) {
    if (has(used, " " + field + " ")) continue;
    INFO("no pod uses ", type, ".", field);
    const auto gate = gate_of_field.find(field);
    CHECK(gate != gate_of_field.end());
    if (gate == gate_of_field.end()) continue;
    const std::string metric = "^kubernetes_feature_enabled{name=\"" + gate->second + "\".* 0$";
    CHECK(run("kubectl get --raw /metrics | grep -q " + shell_quote(metric)).status == 0);
  }
}

}  // namespace

TEST_CASE("the API server admits a copy of each container of pods that use every field") {
  const Namespace space("fields");
  space.apply_file("every-field.yaml");
  must(space.kubectl("debug placed --image migrate:1 --profile baseline -- cat /absent"));
  check_all_fields_used(space, "PodSpec", ".spec");
  check_all_fields_used(space, "Container", "(.spec | .initContainers[]?, .containers[])");

  for (const std::string& pod : split_at_spaces(space.get("pods", "{.items[*].metadata.name}"))) {
    for (const std::string& container : split_at_spaces(containers_of(space, "pod/" + pod))) {
      for (const std::string flag : {"", " --all-containers"}) {
        const std::string arguments = pod + " -c " + container + flag;
        INFO("debug ", arguments);
        must(space.plugin("debug", arguments + " --dry-run >copy"));
        const Outcome verdict = run(space.kubectl("create --dry-run=server -o json -f copy >admitted"));
        CHECK_MESSAGE(verdict.status == 0, verdict.output);
        if (verdict.status != 0) continue;
        // The original has the node's ports.
        CHECK(query("cat admitted", ".. | .hostPort? // empty") == "");
        // The API server lets this pass, and the kubelet then refuses the container.
        CHECK(query("cat admitted", R"([.. | .resourceFieldRef?.containerName // empty] -
                                       [.spec | .initContainers[]?, .containers[] | .name] | .[])") == "");
      }
    }
  }
  CHECK(space.leftovers() == "");
}

TEST_CASE("the plugin's table has each field that the API server knows") {
  need_cluster();
  const std::string table = read_file(std::getenv("TEST_SOURCE") + std::string("/src/plugin/debug/fields.cpp"));
  REQUIRE(table != "");
  for (const std::string type : {"PodSpec", "Container"}) {
    for (const std::string& field : known_fields(type)) CHECK_MESSAGE(has(table, '"' + field + '"'), type, ".", field);
  }
}
