// Which pod debug copies, when it is given a workload.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

void add_stopped_stateful_set(const Namespace& space, const std::string& name) {
  space.apply("apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: " + name + R"(}
spec:
  replicas: 0
  selector: {matchLabels: &labels {app: )" +
              name + R"(}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - {name: app, image: 'migrate:1', command: [sleep, '1000'], volumeMounts: [{name: data, mountPath: /data}]})");
}

}  // namespace

TEST_CASE("debug takes a Deployment's own pod, and the pod of a CronJob's failed run") {
  const Namespace space("owned");
  space.apply_file("workloads.yaml");
  must(space.kubectl("create job monday --from cronjob/report"));
  space.await("job/monday", "{.status.conditions[*].type}", "Failed");
  space.await("pods -l role=worker", "{.items[*].status.containerStatuses[*].lastState}", "exitCode");
  const std::string api = space.get("pods -l 'app=api,!role'", "{.items[0].metadata.name}");
  const std::string failed = space.get("pods -l job-name=monday", "{.items[0].metadata.name}");

  Child deployment = space.debug("deployment/api --exec 'echo \"<$POD>\"'");
  Child cron_job = space.debug("cronjob/report --exec 'echo \"<$POD>\"'");
  CHECK_HAS(output_of(deployment), "<" + api + ">");
  CHECK_HAS(output_of(cron_job), "<" + failed + ">");
}

TEST_CASE("debug of a StatefulSet with no replica opens a shell, on the first replica's claim if there is one") {
  const Namespace space("stopped");
  const std::string volume = space.add_claim("data-old-0");
  write_file(volume + "/orders", "three orders\n");
  add_stopped_stateful_set(space, "old");
  add_stopped_stateful_set(space, "new");
  Child with_claim = space.debug("statefulset/old --exec 'cat /data/orders; ! rm /data/orders'");
  Child without = space.debug("statefulset/new --exec 'cd /data && echo entered $PWD'");
  CHECK_HAS(output_of(with_claim), "three orders");
  CHECK_HAS(output_of(without), "entered /data");
  CHECK(read_file(volume + "/orders") == "three orders\n");
  CHECK(space.get("pvc", "{.items[*].metadata.name}") == "data-old-0");
}
