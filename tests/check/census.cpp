// The pod that check reads for each workload.
#include "plugin/check/census.h"

#include <doctest/doctest.h>

using namespace plugin;

namespace {

Json owned_pod(const std::string& name, const std::string& kind, const std::string& owner, const char* more = "{}") {
  Json pod = Json::parse(R"({"spec": {"containers": [{"name": "app"}]},
    "status": {"phase": "Running", "containerStatuses": [{"name": "app", "state": {"running": {}}}]}})");
  const Json reference{{"controller", true}, {"kind", kind}, {"name", owner}, {"uid", owner}};
  pod["metadata"] = {{"name", name}, {"namespace", "shop"}, {"ownerReferences", {reference}}};
  pod.merge_patch(Json::parse(more));
  return pod;
}

std::string sampled(const std::vector<Json>& pods, const char* jobs = "null") {
  Words samples;
  for (const Sample& sample : sample_workloads(pods, Json::parse(jobs))) {
    samples.push_back(sample.workload + "=" + text_at(sample.pod, "/metadata/name"));
  }
  return join(samples, " ");
}

}  // namespace

TEST_CASE("a workload's sample runs, and is not being deleted") {
  const Json going = owned_pod("going", "StatefulSet", "db", R"({"metadata": {"deletionTimestamp": "now"}})");
  const Json starting = owned_pod("starting", "StatefulSet", "db", R"({"status": {"phase": "Pending"}})");
  const Json idle = owned_pod("idle", "StatefulSet", "db", R"({"status": {"containerStatuses": []}})");
  CHECK(sampled({going, starting, idle, owned_pod("well", "StatefulSet", "db")}) == "statefulset/db=well");
  CHECK(sampled({idle, going}) == "statefulset/db=going");
  CHECK(sampled({idle}) == "");
}

TEST_CASE("workloads of one name in two namespaces, and a node's static pods, are told apart") {
  const Json elsewhere = owned_pod("b", "DaemonSet", "agent", R"({"metadata": {"namespace": "web"}})");
  CHECK(sampled({owned_pod("a", "DaemonSet", "agent"), elsewhere}) == "daemonset/agent=a daemonset/agent=b");
  CHECK(sampled({owned_pod("a", "Node", "one"), owned_pod("b", "Node", "one")}) == "pod/a=a pod/b=b");
}

TEST_CASE("a Job's name tells its CronJob only where Jobs cannot be listed") {
  const Json pod = owned_pod("a", "Job", "report-29000000");
  CHECK(sampled({pod}) == "cronjob/report=a");
  CHECK(sampled({pod}, R"([{"metadata": {"uid": "report-29000000"}}])") == "job/report-29000000=a");
}
