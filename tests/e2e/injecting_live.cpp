// From a slow pod to a fixed one, by kubectl podinit inject TYPE/NAME: in a restricted namespace, with no registry.
#include <map>

#include "e2e/copies.h"
#include "e2e/manual.h"
#include "e2e/servers.h"

using namespace support;
using namespace e2e;

namespace {

const std::string confined = "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}";

// The finalizer keeps a deleted pod's status and log. Its grace period is over well after any prompt stop.
std::string slow_deployment(const std::string& name, const std::string& containers) {
  return "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: " + name +
         "}\nspec: {selector: {matchLabels: {app: " + name +
         "}}, strategy: {rollingUpdate: {maxUnavailable: 1}}, template: {metadata: {labels: {app: " + name +
         "}, finalizers: [podinit.test/keep]}, spec: {terminationGracePeriodSeconds: 20, securityContext: "
         "{runAsNonRoot: true, "
         "runAsUser: 31337, seccompProfile: {type: RuntimeDefault}}, " +
         containers + "}}}\n";
}

std::string only_app(const std::string& fields) { return "[{name: app, " + fields + ", " + confined + "}]"; }

// The pod of that Deployment that has podinit, once its container app runs.
std::string await_injected(const Namespace& space, const std::string& name) {
  const std::string filter = R"(.items[] | select(.metadata.annotations["podinit/from-image"] and
      any(.status | (.containerStatuses + .initContainerStatuses)[]?; .name == "app" and .state.running)) | .metadata.name)";
  std::string pod;
  eventually(name + " runs under podinit",
             [&] { return !(pod = query(space.kubectl("get pods -o json -l app=" + name), filter)).empty(); });
  return pod;
}

// 137 if the grace period ran out.
std::string await_status(const Namespace& space, const std::string& pod) {
  const std::string filter =
      R"(.status | (.containerStatuses + .initContainerStatuses)[] | select(.name == "app") | .state.terminated.exitCode | values)";
  std::string status;
  eventually(pod + " has ended",
             [&] { return !(status = query(space.kubectl("get pod -o json " + pod), filter)).empty(); });
  return status;
}

}  // namespace

TEST_CASE(
    "the command that check prints makes a deletion prompt, with its work kept, and --undo restores the template") {
  const Namespace space("fixed");
  space.restrict();
  add_httpd_image();
  make_busybox_root();
  must("cp " + example("app") + " root/");
  import_root("docker", "looping:1", R"(ENTRYPOINT ["sh", "-c", "while :; do /app; done"])");
  must(R"(printf 'FROM httpd:1\nRUN chmod 1777 /tmp' | docker build -t httpd:2 -)");
  load_into_cluster("looping:1 httpd:2");
  const std::string loop = "image: 'busybox:1.35', command: [sh, -c, 'while :; do sleep 1; done']";
  const std::string httpd = "image: 'httpd:2', command: [sh, -c, 'apache2 -d /tmp -f httpd.conf -DFOREGROUND; exit']";
  space.apply(
      slow_deployment("loop", "containers: " + only_app("image: 'looping:1'")) +
      slow_deployment("init", "initContainers: " + only_app(loop) + ", containers: [{name: later, " + loop + ", " +
                                  confined + "}]") +
      slow_deployment("cat",
                      "containers: " + only_app("image: 'busybox:1.35', stdin: true, command: [sh, -c, 'cat; exit']")) +
      slow_deployment("httpd", "containers: " + only_app(httpd)));
  const std::string templates = space.kubectl("get deployments -o json");
  const std::string before = query(templates, ".items[].spec.template | tojson");
  const std::string report = space.plugin("check", "-o json") + " || :";
  eventually("check sees all four", [&] { return query("{ " + report + "; }", ".containers | length") == "4"; });
  space.await_log("deployment/httpd", "resuming normal operations");

  std::map<std::string, std::string> pods;
  for (const std::string name : {"loop", "init", "cat", "httpd"}) {
    const std::string fix =
        query("{ " + report + "; }", ".containers[] | select(.workload == \"deployment/" + name + "\") | .mend");
    REQUIRE(fix == "kubectl podinit inject deployment/" + name + " -n fixed");
    CHECK_HAS(must(plugin_with_no_tools() + fix.substr(std::string("kubectl podinit").size())), "a rollout follows");
  }
  for (const std::string name : {"loop", "init", "cat", "httpd"}) pods[name] = await_injected(space, name);
  CHECK(query(space.kubectl("get configmaps -l podinit/program -o json"), ".items[].immutable") == "true");
  CHECK(space.leftovers() == "");
  CHECK_HAS(must(space.plugin("inject", "deployment/loop")), "nothing to change");
  CHECK(query(space.plugin("check", pods["cat"] + " -o json"), ".containers[].verdict") == "stops");
  CHECK_HAS(must(space.plugin("ctl", pods["init"] + " status")), "running");

  space.await_log(pods["httpd"], "resuming normal operations");
  space.await_log(pods["loop"], "app");
  Child saving(space.kubectl("logs -f " + pods["loop"]));
  saving.await("app");
  Child request(space.kubectl("exec " + pods["httpd"] + " -- wget -qO- http://127.0.0.1:8080/slow.cgi"));
  eventually("the request has begun",
             [&] { return run(space.kubectl("exec " + pods["httpd"] + " -- ls /tmp/begun")).status == 0; });
  for (const std::string name : {"httpd", "loop", "init", "cat"}) {
    must(space.kubectl("delete --wait=false pod " + pods[name]));
    CHECK_HAS(must(space.plugin("inject", "--undo deployment/" + name)), "kubectl delete configmap podinit-");
  }
  for (const auto& one : pods) CHECK_MESSAGE(await_status(space, one.second) == "143", one.first);
  request.await("served");
  saving.await("saved");
  CHECK(query(templates, ".items[].spec.template | tojson") == before);

  // The ConfigMap has stayed, so a rollback to podinit works, and so does one from it.
  must(space.kubectl("rollout undo deployment/cat"));
  await_injected(space, "cat");
  must(space.kubectl("rollout undo deployment/cat"));
  CHECK(query(templates, ".items[].spec.template | tojson") == before);
  must(space.kubectl("delete deployments --all"));
  must(space.kubectl("get pods -o name | xargs ") + space.kubectl(R"(patch -p '{"metadata":{"finalizers":null}}')") +
       " || :");
}

TEST_CASE("the manual's way to fix a slow Deployment goes as it is shown, and check notes a new image or args") {
  const Namespace space("shop");
  must(space.kubectl("apply -f " + example("kustomize/worker.yaml")));
  space.await_log("deployment/worker", "working");
  const std::string plugin = plugin_with_docker();
  check_as_shown("docs/plugin.md", "kubectl podinit check -n shop", run(plugin + " check -n shop").output);
  check_as_shown("docs/plugin.md", "kubectl podinit inject deployment/worker -n shop",
                 must(plugin + " inject deployment/worker -n shop"));
  must(space.kubectl(
      R"(patch deployment/worker --type json -p '[{"op": "add", "path": "/spec/template/spec/containers/-",
                        "value": {"name": "second", "image": "busybox:1.35", "stdin": true}}]')"));
  must(plugin + " inject deployment/worker -n shop");
  must("docker tag busybox:1.35 busybox:2");
  load_into_cluster("busybox:2");
  must(space.kubectl("set image deployment/worker second=busybox:2"));
  eventually("check tells of the change", [&] {
    return has(run(plugin + " check -n shop").output, "runs busybox:2 with the ENTRYPOINT of busybox:1.35");
  });

  const auto set_args = [&](const std::string& args) {
    must(space.kubectl(R"(patch deployment/worker -p '{"spec": {"template": {"spec": {"containers":
                          [{"name": "second", "args": )" +
                       args + "}]}}}}'"));
  };
  must(plugin + " inject deployment/worker -n shop");
  set_args(R"(["-c", "sleep 1000"])");
  eventually("check tells of the args", [&] {
    return has(run(plugin + " check -n shop").output, "second of deployment/worker has gained or lost its args");
  });
  // With no tool, the cluster is asked for the ENTRYPOINT again, and the args take the place of the CMD.
  set_args(R"(["sleep", "1000"])");
  must(plugin_with_no_tools() + " inject deployment/worker -n shop");
  CHECK(query(space.kubectl("get deployment/worker -o json"),
              R"(.spec.template.spec.containers[] | select(.name == "second") | .command + .args | join(" "))") ==
        "/.podinit/podinit --stop-signal outside -- sleep 1000");
}

TEST_CASE("PostgreSQL under write load loses no committed row through inject and --undo") {
  const Namespace space("stateful");
  add_database_image();
  space.add_claim("data-db-0");
  space.apply_file("database.yaml");
  const std::string client = "exec db-0 -c exporter -- ";
  const auto await_server = [&](const std::string& old_uid) {
    eventually("a new pod's server answers", [&] {
      const Outcome uid = run(space.kubectl("get pod db-0 -o jsonpath={.metadata.uid}"));
      return uid.status == 0 && uid.output != old_uid && run(space.kubectl(client + "database ready")).status == 0;
    });
  };
  await_server("");
  for (const std::string flag : {"", " --undo"}) {
    must(space.kubectl(client + "/usr/bin/psql -h 127.0.0.1 -U postgres -c 'truncate orders'"));
    const std::string uid = space.get("pod/db-0", "{.metadata.uid}");
    Child writer(space.kubectl(client + "database write-rows"));
    writer.await("INSERT 0 1\n", 5);
    must(space.plugin("inject", "statefulset/db" + flag));
    writer.finish();
    await_server(uid);
    // The last row may have been committed with its answer lost.
    const int rows = std::stoi(must(space.kubectl(client + "database count-rows")));
    CHECK((rows == writer.count("INSERT 0 1\n") || rows == writer.count("INSERT 0 1\n") + 1));
    CHECK_LACKS(space.await_log("db-0 -c postgres", "ready to accept"), "not properly shut down");
    CHECK(has(space.get("pod/db-0", "{.spec.containers[0].command}"), R"("outside","--","/bin/database"])") ==
          flag.empty());
  }
}
