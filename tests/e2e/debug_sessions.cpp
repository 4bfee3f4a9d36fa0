// kubectl podinit debug, on pods that have never heard of podinit: the session, the copy, and what is left.
#include <chrono>
#include <iostream>

#include "e2e/namespace.h"

using namespace support;
using namespace e2e;

namespace {

const Setup on_terminal{.terminal = true};
const std::string identity =
    "{.metadata.uid} {.metadata.labels} {.metadata.annotations} {.metadata.ownerReferences} {.spec}";
const std::string hangs =
    "terminationGracePeriodSeconds: 1, containers: [{name: app, image: 'migrate:1', command: [sleep, '1000']}]";

// The time is for a person to read: a busy machine makes it longer.
Child open_shell(const Namespace& space, const std::string& arguments) {
  const auto start = std::chrono::steady_clock::now();
  Child terminal = space.debug(arguments, on_terminal);
  await_prompt(terminal);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << "debug " << arguments << ": a shell after " << taken.count() << " s" << std::endl;
  return terminal;
}

void await_exit_status(Child& terminal, int status) {
  std::string seen;
  INFO("the status: ", seen);
  eventually("the command has ended", [&] {
    return has(seen = ask(terminal, "podinit ctl status --json"), "\"exit_status\":" + std::to_string(status));
  });
}

// The command fails until /data/orders.conf is there.
void repair(Child& terminal) {
  const std::string tried = ask(terminal, "podinit ctl run; echo status $?");
  CHECK_HAS(tried, "No such file or directory\r\npodinit: ");
  CHECK_HAS(tried, "cat exited with status 1\r\nstatus 1");
  ask(terminal, "podinit ctl continue");
  await_exit_status(terminal, 1);
  ask(terminal, "echo mended >/data/orders.conf; podinit ctl retry");
  await_exit_status(terminal, 0);
}

void leave(const Namespace& space, Child& terminal) {
  terminal.type("exit 0\r");
  CHECK_MESSAGE(terminal.finish() == 0, terminal.output());
  CHECK(space.leftovers() == "");
}

}  // namespace

TEST_CASE(
    "debug repairs a crash-looping init container with no shell, command or privilege in a restricted namespace") {
  const Namespace space("shop");
  space.restrict();
  must(space.kubectl("apply -f " + example("crash-loop.yaml")));
  space.await("pod/orders", "{.status.initContainerStatuses[0].lastState}", "exitCode");
  const std::string before = space.get("pod/orders", identity);

  Child terminal = open_shell(space, "orders");
  CHECK_HAS(terminal.output(), "waiting for");
  CHECK_HAS(terminal.output(), "/bin/cat /data/orders.conf");
  CHECK_HAS(terminal.output(), "podinit ctl retry");
  CHECK_HAS(ask(terminal, "echo $(id -u) $DATABASE $PWD; test -t 0 && echo on a' 'terminal"),
            "1000 orders /data\r\non a terminal");
  CHECK_HAS(ask(terminal, "ls /bin/sh"), "No such file");
  CHECK_HAS(ask(terminal, "echo >/file"), "Read-only file system");
  repair(terminal);
  CHECK_HAS(must(space.kubectl("logs -c migrate " + space.copy_of("orders"))), "mended");
  leave(space, terminal);

  Child known = open_shell(space, "orders -- /bin/cat /data/orders.conf");
  repair(known);
  leave(space, known);
  CHECK(space.get("pod/orders", identity) == before);
}

TEST_CASE("a Deployment's copy outlives its probes and hooks, gets no traffic, and is no business of the ReplicaSet") {
  const Namespace space("deployment");
  // The witness has the same probe, and so tells when it would have struck.
  const std::string probe = "{exec: {command: [cat, /data/orders.conf]}, periodSeconds: 1, failureThreshold: 2}";
  space.apply(R"(
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80}], publishNotReadyAddresses: true})");
  space.apply(web_deployment(R"(
      terminationGracePeriodSeconds: 1
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - {name: proxy, image: 'migrate:1', command: [sleep, '1000']}
        - name: web
          image: migrate:1
          command: [cat]
          args: [/data/orders.conf]
          volumeMounts: [{name: data, mountPath: /data}]
          lifecycle: {postStart: {exec: {command: [cat, /data/orders.conf]}}}
          livenessProbe: )" + probe +
                             "\n          startupProbe: " + probe));
  space.await("pods", "{.items[*].status.containerStatuses[*].lastState}", "exitCode");
  const std::string original = space.get("pods", "{.items[0].metadata.name}");
  const std::string before = space.get("pod/" + original, identity);

  Child terminal = open_shell(space, "deployment/web");
  const std::string copy = space.copy_of(original);
  space.add_pod("witness",
                "terminationGracePeriodSeconds: 1, containers: [{name: app, image: 'migrate:1', command: [sleep, "
                "'1000'], livenessProbe: " +
                    probe + "}]");
  space.await("pod/witness", "{.status.containerStatuses[0].lastState}", "exitCode");
  repair(terminal);

  CHECK(space.get(copy, "{.status.containerStatuses[*].restartCount}") == "0");
  CHECK(space.get(copy, "{.metadata.ownerReferences}{.metadata.labels.app}") == "");
  CHECK(space.get("endpointslices", "{.items[*].endpoints[*].targetRef.name}") == original);
  CHECK(space.get("replicasets", "{.items[*].status.replicas}") == "1");
  leave(space, terminal);
  CHECK(space.get("events --field-selector involvedObject.kind=ReplicaSet", "{.items[*].reason}") ==
        "SuccessfulCreate");
  CHECK(space.get("pod/" + original, identity) == before);
}

TEST_CASE("debug picks an init container that hangs behind a sidecar, and its shell sees the command run") {
  const Namespace space("hanging");
  space.add_pod("stuck", R"(terminationGracePeriodSeconds: 1,
    initContainers: [{name: sidecar, image: 'busybox:1.35', command: [httpd, -f], restartPolicy: Always,
                      ports: [{name: web, containerPort: 80}], startupProbe: {tcpSocket: {port: web}, periodSeconds: 1}},
                     {name: waiter, image: 'migrate:1', command: [sleep, '1000']}],
    containers: [{name: app, image: 'cmd:1'}])");
  space.await("pod/stuck", "{.status.initContainerStatuses[1].state}", "running");
  Child terminal = open_shell(space, "stuck --with sidecar");
  CHECK_HAS(terminal.output(), "sleep 1000");
  ask(terminal, "podinit ctl continue");
  eventually("the command runs", [&] { return has(ask(terminal, "ps | grep -v podinit"), "sleep 1000"); });
  // Ctrl-C at the prompt is the shell's, and does not end the session.
  terminal.type("\x03");
  terminal.await("^C");
  await_prompt(terminal);
  CHECK_HAS(ask(terminal, "podinit ctl status"), "running");
  leave(space, terminal);
  CHECK(space.get("pod/stuck", "{.status.initContainerStatuses[1].restartCount}") == "0");
}

TEST_CASE("debug repairs a copy of a Job's failed pod, and the Job does not count it") {
  const Namespace space("batch");
  space.apply(R"(
apiVersion: batch/v1
kind: Job
metadata: {name: nightly}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - {name: job, image: 'migrate:1', command: [cat, /data/orders.conf], volumeMounts: [{name: data, mountPath: /data}]})");
  space.await("job/nightly", "{.status.conditions[*].type}", "Failed");
  const std::string before = space.get("job/nightly", "{.status}");
  Child terminal = open_shell(space, "job/nightly");
  repair(terminal);
  leave(space, terminal);
  CHECK(space.get("job/nightly", "{.status}") == before);
}

TEST_CASE("debug holds a pod that has podinit already once, whether its spec or its image names it") {
  const Namespace space("prepared");
  const std::string data =
      "volumes: [{name: data, emptyDir: {}}], containers: [{name: app, image: 'example-app:1', volumeMounts: [{name: "
      "data, mountPath: /data}], ";
  space.add_pod("spec", data + "command: [/podinit, --hold, failure, --, cat, /data/orders.conf]}]");
  space.add_pod("image", data + "args: [cat, /data/orders.conf], env: [{name: PODINIT_HOLD, value: failure}]}]");
  space.await_log("spec", "held open");
  space.await_log("image", "held open");
  Child by_spec = space.debug("spec", on_terminal);
  Child by_image = space.debug("image", on_terminal);
  for (Child* terminal : {&by_spec, &by_image}) {
    await_prompt(*terminal);
    repair(*terminal);
    terminal->type("exit 0\r");
  }
  CHECK(by_spec.finish() == 0);
  CHECK(by_image.finish() == 0);
  CHECK(space.leftovers() == "");
  for (const std::string pod : {"spec", "image"}) {
    CHECK_HAS(must(space.plugin("ctl", pod + " status --json")), R"("exit_status":1)");
    CHECK_HAS(run(space.plugin("ctl", pod + " run")).output, "No such file");
  }
}

TEST_CASE("nothing is left after Ctrl-C, a hang-up or SIGKILL, before the shell opens or after") {
  const Namespace space("interrupted");
  space.add_pod("app", hangs);
  // Its copy never gets past the first container.
  space.add_pod("slow", hangs + ", initContainers: [{name: first, image: 'migrate:1', command: [sleep, '1000']}]");
  space.add_pod("unknown", "containers: [{name: app, image: 'migrate:1'}]");
  Child waiting = space.debug("slow -c app --with first", on_terminal);
  Child asking = space.debug("unknown", on_terminal);
  Child scripted = space.debug("app --exec 'echo begun; sleep 1000'", on_terminal);
  Child hung_up = space.debug("app", on_terminal);
  Child killed = space.debug("app", on_terminal);

  space.await("pods", "{.items[*].metadata.name}", "unknown-debug-");
  asking.type("\x03");
  waiting.await("waiting for the init container first");
  waiting.type("\x03");
  scripted.await("begun");
  scripted.type("\x03");
  await_prompt(hung_up);
  hung_up.send(SIGHUP);
  await_prompt(killed);
  // The whole group, as when a CI job is cancelled.
  REQUIRE(kill(-killed.pid(), SIGKILL) == 0);

  for (Child* interrupted : {&asking, &waiting, &scripted}) {
    CHECK_MESSAGE(interrupted->finish() == 128 + SIGINT, interrupted->output());
  }
  CHECK(hung_up.finish() == 128 + SIGHUP);
  eventually("nothing is left", [&] { return space.leftovers().empty(); });
}

TEST_CASE("--keep leaves a copy that ctl can enter, that ends by itself, and that takes its ConfigMaps along") {
  const Namespace space("kept");
  space.add_pod("app", hangs);
  must(space.plugin("debug", "app --keep --exec true"));
  const std::string copy = space.copy_of("app");
  CHECK(must(space.plugin("ctl", copy + " shell -- printf entered")) == "entered");
  REQUIRE(space.get(copy, "{.spec.activeDeadlineSeconds}") != "");
  must(space.kubectl("patch " + copy + R"( -p '{"spec":{"activeDeadlineSeconds":1}}')"));
  space.await(copy, "{.status.reason}", "DeadlineExceeded");
  must(space.kubectl("delete " + copy));
  eventually("nothing is left", [&] { return space.leftovers().empty(); });
}

TEST_CASE("--exec passes on its script's input, output and status, and --one-container leaves the others out") {
  const Namespace space("scripted");
  space.add_pod("app", hangs + ", initContainers: [{name: broken, image: 'migrate:1'}]");
  Child script("echo typed | " + space.plugin("debug", "app -c app --one-container --exec 'cat; id -u; exit 7' >out"));
  Child blocked = space.debug("app -c app --all-containers --exec true");
  CHECK_MESSAGE(script.finish() == 7, script.output());
  CHECK(read_file("out") == "typed\n1000\n");
  CHECK(blocked.finish() == 125);
  CHECK_HAS(blocked.output(), "-c broken");
  CHECK(space.leftovers() == "");
}

TEST_CASE("--dry-run prints a pod that the cluster would admit, and creates nothing") {
  const Namespace space("dry");
  space.add_pod("app", hangs);
  must(space.kubectl("create cronjob weekly --image migrate:1 --schedule '0 0 29 2 *' -- cat /data/orders.conf"));
  for (const std::string target : {"app", "cronjob/weekly"}) {
    must(space.plugin("debug", target + " --dry-run >copy"));
    CHECK_HAS(must(space.kubectl("create --dry-run=server -f copy")), "-debug-");
  }
  CHECK(space.leftovers() == "");
  CHECK_LACKS(space.get("events", "{.items[*].involvedObject.name}"), "-debug-");
}
