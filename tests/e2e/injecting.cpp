// What kubectl podinit inject writes, on the real kubelet, and kubectl podinit ctl.
#include "e2e/namespace.h"
#include "e2e/servers.h"

using namespace support;
using namespace e2e;

namespace {

void apply_injected(const Namespace& space, const std::string& file) {
  must(plugin_with_docker() + " inject --image podinit:0.2.0 -f " + file + " >injected.yaml");
  must(space.kubectl("apply -f injected.yaml"));
}

}  // namespace

TEST_CASE("an injected Deployment runs, is held by annotation, is entered with ctl, and stops on SIGTERM") {
  const Namespace space("injected");
  // As PID 1 this shell would ignore SIGTERM, and outlast the test's patience.
  write_file("web.yaml", web_deployment(R"(
      terminationGracePeriodSeconds: 600
      containers:
        - name: web
          image: busybox:1.35
          command: [sh, -c, 'echo serving; until rm /tmp/crash 2>/dev/null; do sleep 0.1; done; exit 3']
          env: [{name: DATABASE, value: orders}]
)"));
  apply_injected(space, "web.yaml");
  space.await("deployment/web", "{.status.readyReplicas}", "1");
  const std::string pod = space.get("pods", "{.items[0].metadata.name}");
  CHECK(space.await_log(pod + " -c web", "serving") == "serving\n");

  must(space.kubectl("annotate pod " + pod + " podinit/hold=failure"));
  eventually("the kubelet has written the annotation",
             [&] { return has(must(space.kubectl("exec " + pod + " -c web -- cat /.podinit-hold/hold")), "failure"); });
  must(space.kubectl("exec " + pod + " -c web -- touch /tmp/crash"));
  space.await_log(pod + " -c web", "held open");
  CHECK_HAS(must(space.plugin("ctl", pod + " status --json")), R"("exit_status":3)");
  CHECK(run(space.plugin("ctl", pod + " shell -- sh -c 'exit 9'")).status == 9);
  Child terminal("exec " + space.plugin("ctl", "deployment/web shell"), {.terminal = true});
  await_prompt(terminal);
  CHECK_HAS(ask(terminal, "echo in $DATABASE"), "in orders");
  terminal.type("exit\r");
  CHECK(terminal.finish() == 0);
  must(space.plugin("ctl", pod + " retry"));
  space.await_log(pod + " -c web", "serving\n", 2);

  // A copy of an injected pod has one podinit too.
  CHECK_HAS(must(space.plugin("debug", pod + " --exec 'podinit ctl status --json'")), R"("command":["sh",)");
  CHECK(space.get("pod/" + pod, "{.status.containerStatuses[0].restartCount}") == "0");
  must(space.kubectl("delete deployment/web --cascade=foreground"));
}

TEST_CASE("an injected pod with no command runs its image's ENTRYPOINT, in a restricted namespace") {
  const Namespace space("injected-strict");
  must("kubectl label namespace injected-strict pod-security.kubernetes.io/enforce=restricted");
  apply_injected(space, example("crash-loop.yaml"));
  space.await_log("orders -c migrate", "can't open '/data/orders.conf'");
  must(space.kubectl("annotate pod orders podinit/hold=failure"));
  space.await_log("orders -c migrate", "held open");
  CHECK_HAS(must(space.plugin("ctl", "orders status")), "/bin/cat /data/orders.conf");
}

TEST_CASE("Apache httpd, whose STOPSIGNAL is WINCH, finishes a request and stops as it did before inject") {
  bool injected = false;
  SUBCASE("before") {}
  SUBCASE("after") { injected = true; }
  const Namespace space(injected ? "httpd-injected" : "httpd-plain");
  add_httpd_image();
  // The client outlives the server, which has more grace than the test has patience.
  write_file("web.yaml", R"(
apiVersion: v1
kind: Pod
metadata: {name: web, finalizers: [podinit.test/keep]}
spec:
  terminationGracePeriodSeconds: 600
  containers: [{name: web, image: "httpd:1"}]
  initContainers:
    - {name: client, image: "busybox:1.35", restartPolicy: Always, command: [sh, -c, "trap exit TERM; sleep 1000 & wait"]}
)");
  if (!injected) {
    must(space.kubectl("apply -f web.yaml"));
  } else {
    apply_injected(space, "web.yaml");
    CHECK_HAS(space.get("pod/web", "{.spec.containers[0].command}"), R"("--stop-signal","SIGWINCH")");
  }
  space.await_log("web -c web", "resuming normal operations");
  Child request(space.kubectl("exec web -c client -- wget -qO- http://127.0.0.1:8080/slow.cgi"));
  eventually("the request has begun",
             [&] { return run(space.kubectl("exec web -c web -- ls /tmp/begun")).status == 0; });
  must(space.kubectl("delete pod web --wait=false"));
  request.await("served");
  space.await("pod/web", "{.status.containerStatuses[0].state.terminated.reason}", "Completed");
  must(space.kubectl(R"(patch pod web -p '{"metadata": {"finalizers": null}}')"));
}

TEST_CASE("ctl finds the container that is held, and asks where two are") {
  const Namespace space("several");
  const std::string image = "image: 'example-app:1', env: [{name: PODINIT_HOLD, value: failure}]";
  space.add_pod(
      "trio",
      "terminationGracePeriodSeconds: 1, containers: [{name: plain, image: 'migrate:1', command: [sleep, '1000']}, "
      "{name: well, args: [sh, -c, 'echo ready; until [ -e /tmp/crash ]; do sleep 0.1; done; exit 3'], " +
          image + "}, {name: ill, args: ['false'], " + image + "}]");
  space.await_log("trio -c ill", "held open");
  space.await_log("trio -c well", "ready");
  space.await("pod/trio", "{.status.conditions[?(@.type=='Ready')].status}", "True");
  CHECK_HAS(must(space.plugin("ctl", "trio status")), "false failed with status 1");
  CHECK_HAS(must(space.plugin("ctl", "trio -c well status")), "running");

  must(space.kubectl("exec trio -c well -- touch /tmp/crash"));
  space.await_log("trio -c well", "held open");
  const Outcome undecided = run(space.plugin("ctl", "trio retry"));
  CHECK(undecided.status == 125);
  CHECK_HAS(undecided.output, "-c: well, ill");
}
