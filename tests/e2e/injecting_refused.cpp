// What kubectl podinit inject TYPE/NAME refuses, warns of, or only shows.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

const std::string sleeping_pod =
    "terminationGracePeriodSeconds: 0, containers: [{name: app, image: 'busybox:1.35', command: [sleep, '1000']}]";

void check_refused(const Namespace& space, const std::string& arguments, const std::string& cause) {
  const std::string state = "{.items[*].metadata.name} {.items[*].metadata.generation}";
  const std::string before = space.get("deployments,jobs,configmaps", state);
  const Outcome outcome = run(space.plugin("inject", arguments));
  CHECK_MESSAGE(outcome.status == 125, outcome.output);
  CHECK_HAS(outcome.output, cause);
  CHECK(space.get("deployments,jobs,configmaps", state) == before);
}

}  // namespace

TEST_CASE("inject names what refuses it, and leaves the workload as it was") {
  const Namespace space("refusing");
  space.apply(web_deployment(" {" + sleeping_pod + "}"));
  space.apply(
      "apiVersion: batch/v1\nkind: Job\nmetadata: {name: once}\nspec: {template: {spec: {restartPolicy: Never, " +
      sleeping_pod + "}}}");
  space.add_pod("alone", sleeping_pod);
  check_refused(space, "job/once", "the template of Job/once is fixed");
  check_refused(space, "pod/alone", "cannot be changed");
  check_refused(space, "replicaset/" + space.get("replicasets", "{.items[0].metadata.name}"),
                "name its owner, Deployment/web");
  check_refused(space, "web", "deployment/web");
  check_refused(space, "deployment/web -c absent", "absent");

  const std::string as_guest = "deployment/web --context guest";
  space.allow_guest("get", "deployments");
  check_refused(space, as_guest, "cannot patch resource");
  space.allow_guest("patch", "deployments");
  check_refused(space, as_guest, "--arch amd64");
  const std::string architecture = must("kubectl get nodes -o jsonpath={.items[0].status.nodeInfo.architecture}");
  check_refused(space, as_guest + " --arch " + architecture, R"(cannot create resource "configmaps")");

  must(R"(echo '{"apiVersion": "v1", "kind": "Node", "spec": {"unschedulable": true},
    "metadata": {"name": "other", "labels": {"kubernetes.io/arch": "s390x"}}}' | kubectl create -f -)");
  check_refused(space, "deployment/web", "mixed architectures");
  const Outcome by_image = run(space.plugin("inject", "deployment/web --image podinit:0.2.0"));
  must("kubectl delete node other");
  CHECK_MESSAGE(by_image.status == 0, by_image.output);
  CHECK(space.get("deployment/web", "{.spec.template.spec.initContainers[0].image}") == "podinit:0.2.0");

  // From an image to a ConfigMap, and a dry run of the way back.
  must(space.kubectl("annotate deployment/web meta.helm.sh/release-name=shop"));
  CHECK_HAS(must(space.plugin("inject", "deployment/web")), "warning: Helm manages deployment/web");
  CHECK(space.get("deployment/web", "{.spec.template.spec.initContainers}") == "");
  CHECK_LACKS(must(space.plugin("inject", "deployment/web --undo --dry-run 2>/dev/null")), "podinit");
  CHECK_HAS(space.get("deployment/web", "{.spec.template.spec.volumes}"), "podinit-" + architecture);
}

TEST_CASE("inject fails if the workload changes while it learns the ENTRYPOINT, and a dry run creates nothing") {
  const Namespace space("racing");
  space.apply(web_deployment(" {terminationGracePeriodSeconds: 0, containers: [{name: app, image: 'example-app:1'}]}"));
  CHECK_HAS(must(space.plugin("inject", "deployment/web --dry-run")), "left out of this dry run");
  CHECK(space.get("configmaps", "{.items[*].metadata.name}") == "kube-root-ca.crt");
  Child inject(space.plugin("inject", "deployment/web"));
  inject.await("two short-lived pods");
  must(space.kubectl("set env deployment/web MINE=kept"));
  CHECK(inject.finish() == 125);
  CHECK_HAS(inject.output(), "it has changed meanwhile");
  CHECK(space.get("deployment/web", "{.spec.template.spec.containers[0].env[*].name}") == "MINE");
}

TEST_CASE("inject takes no ENTRYPOINT from a copy of the image that is not the cluster's") {
  const Namespace space("stale");
  make_busybox_root();
  import_root("docker", "stale:1", R"(ENTRYPOINT ["sleep", "999"])");
  load_into_cluster("stale:1");
  make_busybox_root();
  import_root("docker", "stale:1", R"(ENTRYPOINT ["/old/entrypoint.sh"])");
  space.apply(web_deployment(" {terminationGracePeriodSeconds: 0, containers: [{name: app, image: 'stale:1'}]}"));
  must(space.kubectl("rollout status deployment/web"));
  CHECK_HAS(must(plugin_with_docker() + " inject -n stale deployment/web"),
            "docker's copy is not the one that the pods run");
  CHECK_HAS(space.get("deployment/web", "{.spec.template.spec.containers[0].command}"), R"("--","/bin/sleep","999"])");
}
