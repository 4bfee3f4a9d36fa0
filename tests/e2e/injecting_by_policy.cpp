// examples/admission-policy.yaml, on the real API server.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

TEST_CASE("the admission policy puts podinit before each command, and keeps no pod from being admitted") {
  const Namespace space("mutated");
  space.restrict();
  must("kubectl apply -f " + example("admission-policy.yaml"));
  const std::string confined =
      "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}, "
      "resources: {limits: {cpu: 100m, memory: 64Mi}}";
  const std::string loop =
      "image: 'busybox:1.35', command: [sh, -c, 'echo looping; while :; do sleep 1; done'], " + confined;
  const auto manifest = [&](const std::string& spec, const std::string& metadata = "") {
    return "apiVersion: v1\nkind: Pod\nmetadata: {name: p" + metadata +
           "}\nspec: {terminationGracePeriodSeconds: 600, securityContext: "
           "{runAsNonRoot: true, runAsUser: 31337, seccompProfile: {type: RuntimeDefault}}, " +
           spec + "}";
  };
  // The first word of each container's command, as the pod would be admitted.
  const auto admitted = [&](const std::string& pod) {
    write_file("pod.yaml", pod);
    must(space.kubectl("create --dry-run=server -o json -f pod.yaml >admitted"));
    return query("cat admitted", ".spec | (.initContainers + .containers)[].command[0]");
  };
  const std::string plain = "containers: [{name: app, " + loop + "}]";
  CHECK(admitted(manifest(plain)) == "sh");
  must("kubectl label namespace mutated podinit/inject=true");
  must(space.kubectl("create quota all --hard limits.cpu=100m,limits.memory=64Mi"));
  space.await("quota/all", "{.status.used}", "limits.cpu");
  eventually("the policy applies", [&] { return admitted(manifest(plain)) == "/podinit /.podinit/podinit"; });

  CHECK(admitted(manifest("initContainers: [{name: first, " + loop + "}], containers: [{name: app, image: 'cmd:1', " +
                          confined + "}]")) == "/podinit /.podinit/podinit null");
  CHECK(admitted(manifest(plain, ", annotations: {podinit/inject: 'false'}")) == "sh");
  CHECK(admitted(manifest("volumes: [{name: podinit, emptyDir: {}}], " + plain)) == "sh");
  CHECK(admitted(manifest("containers: [{name: podinit-install, " + loop + "}]")) == "sh");
  CHECK(admitted(manifest("nodeSelector: {kubernetes.io/os: windows}, " + plain)) == "sh");
  for (const std::string program : {"/podinit", "/sbin/init", "/init", "/lib/systemd/systemd"}) {
    CHECK(admitted(manifest("containers: [{name: app, image: 'cmd:1', command: [" + program + "], " + confined +
                            "}]")) == program);
  }

  // With no podinit, this deletion would outlast the test's patience.
  space.apply(manifest(plain));
  space.await_log("p -c app", "looping");
  must(space.kubectl("delete pod p"));
  must("kubectl delete -f " + example("admission-policy.yaml"));
}
