// The pods that debug makes from a plan.
#include <doctest/doctest.h>

#include "plugin/debug/banner.h"
#include "plugin/debug/copy.h"
#include "plugin/debug/volumes.h"
#include "plugin/kube/pod.h"

using namespace plugin;

namespace {

struct Database {
  [[nodiscard]] Json made(const std::string& pointer) const { return at(make_copy(plan), pointer); }
  [[nodiscard]] std::string names(const char* list) const {
    Words found;
    for (const Json& entry : made(list)) found.push_back(text_at(entry, "/name"));
    return join(found, " ");
  }
  [[nodiscard]] std::string banner() const { return join(describe_copy(plan), "\n"); }
  Json& original(const std::string& pointer) { return plan.pod[Json::json_pointer(pointer)]; }

  Plan plan{Json::parse(R"({
    "metadata": {"name": "db-0", "namespace": "shop", "labels": {"app": "db", "team": "a\"b"}},
    "spec": {
      "terminationGracePeriodSeconds": 300,
      "initContainers": [{"name": "proxy", "restartPolicy": "Always"}, {"name": "wait"}, {"name": "migrate"}],
      "containers": [
        {"name": "server", "lifecycle": {"preStop": {}}, "ports": [{"name": "sql", "hostPort": 5432}],
         "resources": {"limits": {"memory": "1.5Gi", "cpu": "2500m"}},
         "volumeMounts": [{"name": "data", "mountPath": "/db"}, {"name": "backups", "mountPath": "/backups"}]},
        {"name": "exporter", "lifecycle": {"postStart": {}},
         "volumeMounts": [{"name": "data", "mountPath": "/data"}, {"name": "scratch", "mountPath": "/tmp"}]}],
      "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "data-db-0"}},
                  {"name": "scratch", "emptyDir": {}}, {"name": "backups", "someNewKind": {}}]}})"),
            "exporter", "db-0-debug-bcdfg", "amd64"};
};

}  // namespace

TEST_CASE_FIXTURE(Database, "by default the held container is alone, and only what outlives the pod is read-only") {
  CHECK(names("/spec/containers") == "exporter");
  CHECK(made("/spec/initContainers").is_null());
  CHECK(names("/spec/volumes") == "data scratch podinit-debug");
  CHECK(made("/spec/containers/0/volumeMounts/0/readOnly") == true);
  CHECK(made("/spec/volumes/0/persistentVolumeClaim/readOnly") == true);
  CHECK(made("/spec/containers/0/volumeMounts/1/readOnly").is_null());
  CHECK(made("/spec/containers/0/lifecycle").is_null());
  CHECK(banner().find("server shares the volume data with exporter; --with server") != std::string::npos);
}

TEST_CASE_FIXTURE(Database, "an added container keeps its hooks and grace, and writes only with --writable") {
  plan.added = {"server"};
  CHECK(made("/spec/terminationGracePeriodSeconds") == 300);
  CHECK(made("/spec/containers/0/lifecycle").contains("preStop"));
  CHECK(made("/spec/containers/0/ports/0") == Json{{"name", "sql"}});
  CHECK(made("/spec/containers/0/volumeMounts/1/readOnly") == true);
  plan.writable = true;
  CHECK(made("/spec/containers/0/volumeMounts") == original("/spec/containers/0/volumeMounts"));
  CHECK(made("/spec/volumes/0") == original("/spec/volumes/0"));
}

TEST_CASE_FIXTURE(Database, "containers start in the original's order, whichever are there") {
  plan.container = "wait";
  plan.added = {"proxy", "migrate"};
  CHECK(names("/spec/initContainers") == "proxy wait");
  CHECK(names("/spec/containers") == "migrate");
  plan.container = "proxy";
  plan.added = {"migrate", "server"};
  CHECK(names("/spec/initContainers") == "migrate");
  CHECK(names("/spec/containers") == "proxy server");
  CHECK(made("/spec/containers/0/restartPolicy").is_null());
}

TEST_CASE_FIXTURE(Database, "the downward API gives what it gives the original") {
  const auto value_of = [&](const char* source) {
    original("/spec/containers/1/env") = Json::array({{{"name", "X"}, {"valueFrom", Json::parse(source)}}});
    return made("/spec/containers/0/env/0/value");
  };
  CHECK(value_of(R"({"fieldRef": {"fieldPath": "metadata.name"}})") == "db-0");
  CHECK(value_of(R"({"fieldRef": {"fieldPath": "metadata.labels['app']"}})") == "db");
  CHECK(value_of(R"({"fieldRef": {"fieldPath": "status.podIP"}})").is_null());
  CHECK(
      value_of(R"({"resourceFieldRef": {"containerName": "server", "resource": "limits.memory", "divisor": "1Mi"}})") ==
      "1536");
  CHECK(value_of(R"({"resourceFieldRef": {"containerName": "server", "resource": "limits.cpu", "divisor": "0"}})") ==
        "3");
  CHECK(value_of(R"({"resourceFieldRef": {"containerName": "server", "resource": "limits.cpu", "divisor": "1m"}})") ==
        "2500");

  original("/spec/volumes/1") = Json::parse(
      R"({"name": "scratch", "projected": {"sources": [{"downwardAPI": {"items": [{"fieldRef": {"fieldPath": "metadata.labels"}}]}}]}})");
  const std::string field = made("/spec/volumes/1/projected/sources/0/downwardAPI/items/0/fieldRef/fieldPath");
  const std::string key = field.substr(field.find('\'') + 1, field.rfind('\'') - field.find('\'') - 1);
  CHECK(made("/metadata/annotations").at(key) == "app=\"db\"\nteam=\"a\\\"b\"");
}

TEST_CASE_FIXTURE(Database, "a pod that learns an ENTRYPOINT has the original's sandbox, and none of its data") {
  original("/spec/hostUsers") = false;
  original("/spec/runtimeClassName") = "sandbox";
  plan.added = {"server", "migrate"};
  const Json spec = make_bare_pod(plan, "-program").at("spec");
  CHECK(spec.at("hostUsers") == false);
  CHECK(spec.at("runtimeClassName") == "sandbox");
  CHECK(spec.at("containers") ==
        Json::parse(R"([{"name": "exporter", "terminationMessagePolicy": "FallbackToLogsOnError"}])"));
  CHECK((!spec.contains("volumes") && !spec.contains("initContainers")));
}

TEST_CASE_FIXTURE(Database, "a copy keeps only the annotations that are known to be harmless, and names the others") {
  original("/metadata/annotations") = Json::parse(R"({
    "k8s.v1.cni.cncf.io/networks": "[{\"ips\": [\"192.0.2.7/24\"]}]", "ovn.kubernetes.io/mac_address": "02:00:00:00:00:07",
    "dag_id": "nightly", "linkerd.io/inject": "disabled", "dapr.io/enabled": "true",
    "container.apparmor.security.beta.kubernetes.io/exporter": "runtime/default"})");
  CHECK(made("/metadata/annotations") == Json::parse(R"({"linkerd.io/inject": "disabled",
    "container.apparmor.security.beta.kubernetes.io/exporter": "runtime/default",
    "kubectl.kubernetes.io/default-container": "exporter"})"));
  CHECK(banner().find("annotations left out: dag_id, dapr.io/enabled, k8s.v1.cni.cncf.io/networks, ovn.kub") !=
        std::string::npos);
  plan.kept_annotations = {"dag_id"};
  CHECK(made("/metadata/annotations/dag_id") == "nightly");

  plan.labels = {{"team", "a"}, {"ticket", "1"}};
  plan.given_labels = {{"ticket", "1"}};
  const Json bare = make_bare_pod(plan, "-program").at("metadata");
  CHECK(bare.at("labels") == Json{{"ticket", "1"}, {debug_label, plan.name}});
  CHECK(bare.at("annotations") == Json{{"linkerd.io/inject", "disabled"}, {"sidecar.istio.io/inject", "false"}});
}

TEST_CASE_FIXTURE(Database, "the held container still reads an annotation that the copy lacks, as it is") {
  original("/metadata/annotations/mode") = "$(HOME)";
  original("/spec/containers/1/env") =
      Json::parse(R"([{"name": "X", "valueFrom": {"fieldRef": {"fieldPath": "metadata.annotations['mode']"}}}])");
  CHECK(made("/spec/containers/0/env/0/value") == "$$(HOME)");
}

TEST_CASE_FIXTURE(Database, "a copy joins no group, and has no field that the plugin does not know") {
  original("/spec/schedulingGroup/podGroupName") = "gang";
  original("/spec/someNewField") = original("/spec/containers/1/anotherNewField") = true;
  for (const char* field : {"/spec/schedulingGroup", "/spec/someNewField", "/spec/containers/0/anotherNewField"}) {
    CHECK(made(field).is_null());
  }
  CHECK(banner().find("does not know them: anotherNewField, someNewField") != std::string::npos);
}

TEST_CASE_FIXTURE(Database, "a volume that a variable is read from is in the copy, and its writer is named") {
  original("/spec/volumes/3") = Json::parse(R"({"name": "settings", "emptyDir": {}})");
  original("/spec/initContainers/2/volumeMounts") = Json::parse(R"([{"name": "settings", "mountPath": "/s"}])");
  original("/spec/containers/1/env") = Json::parse(
      R"([{"name": "X", "valueFrom": {"fileKeyRef": {"volumeName": "settings", "path": "env", "key": "X"}}}])");
  CHECK(names("/spec/volumes") == "data scratch settings podinit-debug");
  CHECK(banner().find("migrate shares the volume settings") != std::string::npos);
}

TEST_CASE_FIXTURE(Database,
                  "the banner tells of a new claim and of a failed container, and of no volume that is only read") {
  original("/spec/volumes/1") = Json::parse(R"({"name": "scratch", "ephemeral": {}})");
  original("/spec/containers/0/volumeMounts/0/readOnly") = true;
  CHECK(banner().find("/tmp is a new claim") != std::string::npos);
  CHECK(banner().find("shares") == std::string::npos);
  plan.added = {"server", "migrate"};
  const Json copy = Json::parse(R"({"status": {
    "initContainerStatuses": [{"name": "migrate", "state": {"terminated": {"exitCode": 0}}}],
    "containerStatuses": [{"name": "server", "state": {"terminated": {"exitCode": 3}}}]}})");
  CHECK(describe_failures(plan, copy) ==
        Words{"container server of the copy has failed with status 3; to see why, debug it with -c server"});
}

TEST_CASE_FIXTURE(Database, "--writable endangers a persistent volume only while the original may run on it") {
  plan.writable = true;
  original("/spec/nodeName") = "node";
  for (const char* phase : {"Running", "Pending"}) {
    original("/status/phase") = phase;
    CHECK(endangered_volumes(plan) == Words{"data"});
  }
  original("/status/phase") = "Failed";
  CHECK(endangered_volumes(plan).empty());
}
