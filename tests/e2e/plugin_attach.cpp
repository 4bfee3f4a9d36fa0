// kubectl podinit attach: a shell in the running container itself, by whichever way there is.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

const std::string restarts = "{.metadata.uid} {.status.initContainerStatuses[0].restartCount}";
const std::string visitors = "{.spec.ephemeralContainers[*].image}";

// A pod for a restricted namespace, which stays in its init container. That has the file /etc/whose/name.
void add_stuck_pod(const Namespace& space, const std::string& name, const std::string& image,
                   const std::string& command, const std::string& user = "runAsUser: 1234, ") {
  const std::string confined =
      "securityContext: {" + user +
      "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}";
  space.add_pod(name, R"(terminationGracePeriodSeconds: 1,
    securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
    volumes: [{name: whose, downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}}],
    initContainers: [{name: waiter, volumeMounts: [{name: whose, mountPath: /etc/whose}], image: ')" +
                          image + "', command: " + command + ", " + confined +
                          "}], containers: [{name: app, image: 'cmd:1', " + confined + "}]");
}

void await_stuck(const Namespace& space, const std::string& pod) {
  space.await("pod/" + pod, "{.status.initContainerStatuses[0].state}", "running");
}

// `files` is where the container's own files are.
void check_terminal(Child& terminal, const std::string& pod, const std::string& files) {
  INFO(pod);
  await_prompt(terminal);
  CHECK_HAS(ask(terminal, "echo $(id -u) $(cat " + files + "etc/whose/name); test -t 0 && echo on a' 'terminal"),
            "1234 " + pod + "\r\non a terminal");
  CHECK_HAS(ask(terminal, "tr '\\0' ' ' </proc/1/cmdline"), "sleep 1000");
  terminal.type("sh -c 'echo job $((6 * 7)); exec sleep 500'\r");
  terminal.await("job 42");
  terminal.type("\x03");
  await_prompt(terminal);
  terminal.type("exit 3\r");
  CHECK_MESSAGE(terminal.finish() == 3, terminal.output());
}

void check_refusal(Child session, const std::string& cause) {
  CHECK_MESSAGE(session.finish() == 125, session.output());
  CHECK_HAS(notes_in(session.output()), cause);
}

}  // namespace

TEST_CASE("attach enters an init container by podinit, by its shell, or by an ephemeral container") {
  const Namespace space("entered");
  space.restrict();
  must("mkdir root && cp $(dirname " + plugin_path() + ")/podinit-shell $TEST_TOOLS/podinit root/");
  import_root("docker", "podinit-alone:1");
  load_into_cluster("podinit-alone:1");
  add_stuck_pod(space, "prepared", "podinit-alone:1", "[/podinit, --hold, before, --, sleep, '1000']");
  add_stuck_pod(space, "shelled", "busybox:1.35", "[sleep, '1000']");
  add_stuck_pod(space, "bare", "migrate:1", "[sleep, '1000']");
  for (const char* pod : {"prepared", "shelled", "bare"}) await_stuck(space, pod);
  const std::string each = "{range .items[*]}" + restarts + " {end}";
  const std::string before = space.get("pods", each);

  Child closed = space.attach("bare");
  CHECK(closed.finish() == 125);
  CHECK_HAS(closed.output(), "--image");
  CHECK_HAS(closed.output(), "debug");

  // An image is the last resort, so the second leaves it unused.
  Child prepared = space.attach("prepared", {.terminal = true});
  Child shelled = space.attach("shelled --image busybox:1.35", {.terminal = true});
  Child bare = space.attach("bare --image busybox:1.35", {.terminal = true});
  check_terminal(prepared, "prepared", "/");
  check_terminal(shelled, "shelled", "/");
  check_terminal(bare, "bare", "root/");
  CHECK_HAS(notes_in(prepared.output()), "ctl shell");
  CHECK_HAS(notes_in(shelled.output()), "shell");
  CHECK_HAS(notes_in(bare.output()), "ephemeral");
  CHECK(space.get("pod/prepared", visitors) + space.get("pod/shelled", visitors) == "");
  CHECK(space.get("pod/bare", visitors) == "busybox:1.35");

  // 127 is also what a missing shell gives, and must not send the script down the next way.
  for (const std::string target : {"prepared", "shelled -c waiter", "bare --image busybox:1.35"}) {
    for (const int status : {0, 7, 127}) {
      const std::string script = " --exec 'cat; exit " + std::to_string(status) + "' >out";
      const Outcome outcome = run("echo typed | " + space.plugin("attach", target + script));
      INFO(target, ": ", outcome.output);
      CHECK(outcome.status == status);
      CHECK(read_file("out") == "typed\n");
    }
  }
  CHECK(space.get("pods", each) == before);
  CHECK(space.leftovers() == "");
}

TEST_CASE("attach runs an ephemeral container as the target's user, where only the image names that user") {
  const Namespace space("impersonal");
  space.restrict();
  add_stuck_pod(space, "bare", "migrate:1", "[sleep, '1000']", "");
  await_stuck(space, "bare");
  must(space.plugin("attach", "bare --image busybox:1.35 --exec 'id -u; cat root/etc/whose/name' >out"));
  CHECK(read_file("out") == "1000\nbare");
}

TEST_CASE(
    "the shell of attach --image has the target's variables and a directory that works, with the debug image too") {
  const Namespace space("furnished");
  space.restrict();
  must("mkdir root && cp $(dirname " + plugin_path() + ")/podinit-shell $TEST_TOOLS/podinit root/");
  import_root("docker", "tools:1");
  load_into_cluster("tools:1");
  add_stuck_pod(space, "bare", "migrate:1",
                R"x([sleep, '1000'], env: [{name: ODD, value: "it's\n`id` two"}, {name: a.b, value: c}])x");
  await_stuck(space, "bare");
  for (const std::string image : {"busybox:1.35", "tools:1"}) {
    Child terminal = space.attach("bare --image " + image, {.terminal = true});
    await_prompt(terminal);
    CHECK_HAS(ask(terminal, "echo \"[$ODD]\" $(pwd -P) $(cat root/etc/whose/name)"), "[it's\r\n`id` two] /proc/1 bare");
    ask(terminal, "cd root/etc");
    terminal.type("exit\r");
    CHECK(terminal.finish() == 0);
    CHECK_LACKS(terminal.output(), "getcwd");
  }
}

TEST_CASE("attach names a permission that it lacks, a pod that does not run, and an image that cannot be pulled") {
  const Namespace space("shut");
  space.restrict();
  // This registry would be the lab's own loopback.
  const std::string unpullable = "127.0.0.1:5000/absent:1";
  add_stuck_pod(space, "bare", "migrate:1", "[sleep, '1000']");
  add_stuck_pod(space, "unpulled", unpullable, "[sleep, '1000']");
  add_stuck_pod(space, "crashing", "migrate:1", "[cat, /absent]");
  await_stuck(space, "bare");

  const std::string as_guest = "bare --context guest --image busybox:1.35 --exec true";
  check_refusal(space.attach(as_guest), R"(resource "pods")");
  space.allow_guest("get", "pods");
  check_refusal(space.attach(as_guest), "pods/exec");
  space.allow_guest("create", "pods/exec");
  check_refusal(space.attach(as_guest), "pods/ephemeralcontainers");

  space.await("pod/unpulled", "{.status.initContainerStatuses[0].state.waiting.reason}", "Pull");
  check_refusal(space.attach("unpulled --image busybox:1.35"), "Pull");
  space.await("pod/crashing", "{.status.initContainerStatuses[0].lastState}", "exitCode");
  check_refusal(space.attach("crashing"), "debug");
  CHECK(space.get("pod/unpulled", visitors) == "");
  check_refusal(space.attach("bare --image " + unpullable), "connection refused");
}

TEST_CASE("the role in the manual is enough for attach --image, which then ends its ephemeral container") {
  const Namespace space("least");
  add_stuck_pod(space, "bare", "migrate:1", "[sleep, '1000']");
  space.apply(must(R"(sed -n '/^apiVersion: rbac/,/^```/{/^```/d;p}' "$TEST_SOURCE/docs/plugin.md")"));
  must(space.kubectl("create rolebinding guest --user guest --role podinit-attach"));
  eventually("the role applies", [&] { return run(space.kubectl("--context guest get pod bare")).status == 0; });
  await_stuck(space, "bare");
  CHECK_HAS(must(space.plugin("attach", "bare --context guest --image busybox:1.35 --exec 'cat root/etc/whose/name'")),
            "\nbare");
  space.await("pod/bare", "{.status.ephemeralContainerStatuses[0].state}", "Completed");
}

TEST_CASE("where the kubelet cannot be reached, attach and ctl give kubectl's own error") {
  const Namespace space("unreachable");
  // No such node exists, so nothing answers for the pod, and its status stays as it is set here.
  space.add_pod("away",
                "nodeName: gone, terminationGracePeriodSeconds: 0, containers: [{name: app, image: 'migrate:1'}]");
  const std::string status =
      R"({"status": {"phase": "Running", "containerStatuses": [{"name": "app", "image": "migrate:1",
    "imageID": "", "ready": true, "restartCount": 0, "state": {"running": {}}}]}})";
  must(space.kubectl("patch pod away --subresource status --type merge -p " + shell_quote(status)));
  for (const Outcome& outcome : {run(space.plugin("attach", "away")), run(space.plugin("ctl", "away status"))}) {
    CHECK(outcome.status == 125);
    CHECK_HAS(outcome.output, "cannot enter pod away: Error from server");
  }
}
