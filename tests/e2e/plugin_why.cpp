// kubectl podinit why, and `ctl why` under an engine, as the manual shows them.
#include <regex>

#include "e2e/copies.h"
#include "e2e/manual.h"

using namespace support;
using namespace e2e;

namespace {

// A pod for a restricted namespace, which stays in its init container.
void add_waiting_pod(const Namespace& space, const std::string& name, const std::string& image,
                     const std::string& command, const std::string& more = "") {
  const std::string confined =
      "securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}";
  space.add_pod(name, more +
                          "terminationGracePeriodSeconds: 1, securityContext: {runAsNonRoot: true, runAsUser: 31337, "
                          "seccompProfile: {type: RuntimeDefault}}, initContainers: [{name: waiter, image: '" +
                          image + "', command: [" + command + "], " + confined +
                          "}], containers: [{name: app, image: 'cmd:1', " + confined + "}]");
}

void await_init(const Namespace& space, const std::string& pod) {
  space.await("pod/" + pod, "{.status.initContainerStatuses[0].state}", "running");
}

void check_concludes(Child& asker, const std::string& pattern) {
  CHECK_MESSAGE(asker.finish() == 0, asker.output());
  CHECK_MESSAGE(std::regex_search(asker.output(), std::regex("\nlikely cause: +" + pattern + "\n$")), asker.output());
}

}  // namespace

TEST_CASE("why names the Service that an unprepared init container waits for, with a shell or with --image") {
  const Namespace space("asked");
  space.restrict();
  must(space.kubectl("apply -f " + example("stuck-init.yaml")));
  const std::string vault = space.get("service/vault", "{.spec.clusterIP}");
  make_busybox_root();
  write_file("root/wait.sh", "until timeout 9 sh /slowly vault:8200 --token=Zq9; do sleep 1; done\n");
  write_file("root/slowly", "sleep 0.05; exit 1\n");
  import_root("docker", "waiting:1");
  must("mkdir -p root/bin && cp /bin/busybox root/bin/nc");
  import_root("docker", "nc-alone:1");
  must("mkdir root && cp $(dirname " + plugin_path() + ")/podinit-shell $TEST_TOOLS/podinit root/");
  import_root("docker", "podinit:debug");
  load_into_cluster("waiting:1 nc-alone:1 podinit:debug");
  add_waiting_pod(space, "bare", "nc-alone:1", "nc, " + vault + ", '8200'");
  add_waiting_pod(space, "shared", "nc-alone:1", "nc, " + vault + ", '80'", "shareProcessNamespace: true, ");
  add_waiting_pod(space, "lookup", "busybox:1.35", "sh, -c, 'until nslookup db; do sleep 2; done'");
  add_waiting_pod(space, "script", "waiting:1", "sh, /wait.sh");
  add_waiting_pod(space, "prepared", "example-app:1", "/podinit, --control, --, nc, " + vault + ", '8200'");
  add_waiting_pod(space, "patient", "example-app:1", "/podinit, --wait-for, 'vault:8200'");
  for (const char* pod : {"shop", "bare", "shared", "lookup", "script", "prepared", "patient"}) await_init(space, pod);

  const std::string no_pods = ":8200, the Service vault, which has no ready pods";
  Child bare(space.plugin("why", "bare --image busybox:1.35"));
  Child shared(space.plugin("why", "shared --image podinit:debug"));
  Child lookup(space.plugin("why", "lookup"));
  Child script(space.plugin("why", "script"));
  check_concludes(bare, "nc cannot reach " + vault + no_pods);
  check_concludes(shared, "nc cannot reach " + vault + ":80, the Service vault, which has no port 80");
  CHECK_LACKS(shared.output(), "exec session");
  check_concludes(
      lookup, "(sh .*repeats nslookup db; namespace asked has no Service db|nslookup waits for a DNS answer from .*)");
  check_concludes(script,
                  R"(sh wait.sh .*repeats .*/slowly vault:8200 --token=\*\*\*; the Service vault has no ready pods)");
  CHECK_HAS(must(space.plugin("why", "patient")), "its log last said: waiting for vault:8200");
  const Outcome closed = run(space.plugin("why", "bare"));
  CHECK(closed.status == 125);
  CHECK_HAS(closed.output, "give --image");
  CHECK(query(space.plugin("why", "shop -o json"), ".container, .cause.wait, .cause.peer") ==
        "secrets connecting " + vault + ":8200");
  for (const char* page : {"README.md", "docs/debugging.md"}) {
    check_as_shown(page, "kubectl podinit why shop", must(space.plugin("why", "shop")));
  }

  CHECK_HAS(must(space.plugin("ctl", "prepared why")), "nc cannot reach " + vault + ":8200\n");
  must(space.plugin("ctl", "prepared hold"));
  must(space.plugin("ctl", "prepared exit 0"));
  space.await_log("prepared -c app", "from cmd");
}

TEST_CASE("ctl hold stops an app only where -c names it") {
  const Namespace space("serving");
  space.add_pod("web",
                "containers: [{name: app, image: 'example-app:1', command: [/podinit, --control, sleep, '999']}]");
  eventually("podinit answers", [&] { return run(space.plugin("ctl", "web ready")).status == 0; });
  const Outcome refused = run(space.plugin("ctl", "web hold"));
  CHECK(refused.status == 125);
  CHECK_HAS(refused.output, "give -c app");
  must(space.plugin("ctl", "web ready"));
  CHECK_HAS(must(space.plugin("ctl", "web -c app hold")), "held");
}

TEST_CASE("why measures over the whole of its watch") {
  const Namespace space("timed");
  add_waiting_pod(space, "busy", "busybox:1.35", "sh, -c, 'while :; do :; done'");
  add_waiting_pod(space, "file", "busybox:1.35", "sh, -c, 'while [ ! -f /tmp/done ]; do sleep 2; done'");
  for (const char* pod : {"busy", "file"}) await_init(space, pod);
  Child busy(space.plugin("why", "busy"));
  check_concludes(busy, R"(sh is busy, with (\d\d?|1[01]\d) % of a CPU)");
  Child file(space.plugin("why", "file"));
  check_concludes(file, R"(sh .*is in a loop that repeats \[ ! -f /tmp/done \])");
  CHECK_FALSE_MESSAGE(std::regex_search(file.output(), std::regex("has [3-9]s left")), file.output());
}

TEST_CASE("why gives the reason of a pod that does not run") {
  const Namespace space("unstarted");
  const std::string app = "containers: [{name: app, image: 'migrate:1'";
  space.add_pod("homeless", "nodeSelector: {zone: moon}, " + app + "}]");
  space.add_pod("unmounted", "volumes: [{name: v, secret: {secretName: absent}}], " + app +
                                 ", volumeMounts: [{name: v, mountPath: /v}]}]");
  space.add_pod("unpulled", "containers: [{name: app, image: '127.0.0.1:5000/absent:1'}]");
  space.add_pod("failing", app + "}]");
  add_waiting_pod(space, "second", "migrate:1", "sleep, '1000'");
  for (const auto& [target, reason] : std::vector<std::pair<std::string, std::string>>{
           {"homeless", "the pod has no node: Unschedulable: 0/1 nodes"},
           {"unmounted", R"(FailedMount: MountVolume.SetUp failed for volume "v" : secret "absent" not found)"},
           {"unpulled", "127.0.0.1:5000/absent:1"},
           {"failing", "exited with status 1"},
           {"second -c app", "it waits for the init container waiter"}}) {
    const std::string command = space.plugin("why", target);
    const std::string wanted = reason;
    eventually(command + " says " + wanted, [&] { return has(run(command).output, wanted); });
  }
}

TEST_CASE("the manual's one command explains any running container of Docker's") {
  need_cluster();
  const Box box(docker(),
                "--user 31337 --read-only busybox:1.35 sh -c 'nc -l -p 7000 -e sleep 1000 & sleep 0.2; wget -q "
                "127.0.0.1:7000; exit'");
  const std::string line = shown_line("docs/debugging.md", "docker run --rm --user 0 --pid container:");
  const std::string command = std::regex_replace(line, std::regex("NAME"), box.name());
  std::string answer;
  INFO(answer);
  eventually("the cause is named",
             [&] { return has(answer = must(command), "wget waits for a reply from 127.0.0.1:7000\n"); });
  CHECK_LACKS(answer, "probably waits for a reply");
}
