// kubectl podinit check: which pods it reads, what it leaves in them, and how it fails.
#include <algorithm>

#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

std::string running(const std::string& command, const std::string& image = "busybox:1.35") {
  return "terminationGracePeriodSeconds: 2, containers: [{name: app, image: '" + image + "', command: [" + command +
         "]}]";
}

const std::string only_sleeps = running("sleep, '1000'");

// Its sh is this script, and its PID 1 a sleep.
void add_pod_with_false_shell(const Namespace& space, const std::string& name, const std::string& script) {
  must("mkdir -p root/bin && cp /bin/busybox root/bin/");
  write_file("root/bin/sh", "#!/bin/busybox sh\n" + script + "\n", 0755);
  import_root("docker", name + ":1");
  load_into_cluster(name + ":1");
  space.add_pod(name, running("busybox, sleep, '1000'", name + ":1"));
}

void await_all_ready(const Namespace& space, int count) {
  eventually("the pods are ready", [&] {
    return occurrences(space.get("pods", "{.items[*].status.containerStatuses[*].ready}"), "true") == count;
  });
}

void check_fails_with(const std::string& command, const std::string& cause) {
  const Outcome outcome = run(command);
  CHECK_MESSAGE(outcome.status == 125, outcome.output);
  CHECK_HAS(notes_in(outcome.output), cause);
}

}  // namespace

TEST_CASE("check has one row for a workload, worst first, and leaves nothing in a pod") {
  const Namespace space("counted");
  space.apply(web_deployment(" {" + only_sleeps + "}"));
  must(space.kubectl("rollout status deployment/web"));
  // The new ReplicaSet's pod never gets ready, so the old one stays.
  space.apply(web_deployment(" {readinessGates: [{conditionType: example.com/never}], " + only_sleeps + "}"));
  space.apply(
      "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: nightly}\nspec: {schedule: '@yearly', suspend: true, "
      "jobTemplate: {spec: {template: {spec: {restartPolicy: Never, " +
      only_sleeps + "}}}}}");
  for (const std::string job : {"one", "two"}) must(space.kubectl("create job " + job + " --from cronjob/nightly"));
  space.add_pod("calm", running("/podinit, --pause", "example-app:1"));
  await_all_ready(space, 5);

  const std::string rows =
      " -o json 2>/dev/null | jq -r '.containers[] | [.workload, .pid1, .verdict, .seconds] | @csv'";
  const std::string web = "\"deployment/web\",\"sleep\",\"hangs\",2\n";
  CHECK(must(space.plugin("check", rows)) ==
        "\"cronjob/nightly\",\"sleep\",\"hangs\",2\n" + web + "\"pod/calm\",\"podinit\",\"stops\",0\n");
  CHECK(must(space.plugin("check", "deploy/web" + rows)) == web);
  CHECK(must(space.plugin("check", "-l app=web" + rows)) == web);
  CHECK_HAS(run(plugin_with_no_tools() + " check -A -l app=calm").output, "\ncounted    pod/calm");
  CHECK(run(space.plugin("check", "")).status == 1);
  CHECK(run(space.plugin("check", "calm")).status == 0);
  CHECK_HAS(must(space.plugin("check", "-l app=absent")), "no running containers");
  // sleep reaps nothing, so a zombie would stay.
  CHECK(must(space.kubectl("exec job/one -- ps -o comm")) == "COMMAND\nsleep\nps\n");

  Child terminal("stty cols 80; exec " + space.plugin("check", ""), {.terminal = true});
  CHECK(terminal.finish() == 1);
  CHECK_HAS(terminal.output(), "read 3 of 3 containers");
  CHECK_HAS(terminal.output(),
            "\n    sleep has no handler for SIGTERM\r\n    kubectl podinit inject deployment/web -n counted\r\n");
  CHECK_HAS(terminal.output(), "3 containers: 2 hang, 1 stops");
}

TEST_CASE("check shows a container's text as text, none of its arguments, and no more than a bounded answer") {
  const Namespace space("odd");
  space.add_pod("named", running(R"(sh, -c, 'printf "a\033[2J\n\302\233\377) \"" >/proc/1/comm; echo ready;
                                            while :; do sleep 1000; done', hunter2)"));
  add_pod_with_false_shell(space, "noisy", R"(printf 'Forbidden \033[2J\302\233' >&2; exit 3)");
  add_pod_with_false_shell(space, "endless", "exec busybox head -c 20000000 /dev/zero");
  await_all_ready(space, 3);
  space.await_log("named", "ready");

  for (const char* format : {"", "-o json"}) {
    const Outcome outcome = run(space.plugin("check", format));
    CHECK_MESSAGE(outcome.status == 1, outcome.output);
    CHECK(std::ranges::all_of(outcome.output, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
    CHECK_LACKS(outcome.output, "hunter2");
    CHECK_HAS(outcome.output, "wrote more than");
  }
  CHECK(must(space.plugin("check", "-o json 2>/dev/null | jq -r '.containers[] | .pid1 // .verdict'")) ==
        "a\\x1b[2J\\n\\x9b\\xff) \"\nunknown\nunknown\n");
}

TEST_CASE("check names a permission that it lacks and a pod that does not run, and ends on Ctrl-C") {
  const Namespace space("barred");
  space.add_pod("plain", only_sleeps);
  space.add_pod("unpulled", running("sleep, '1000'", "127.0.0.1:5000/absent:1"));
  add_pod_with_false_shell(space, "mute", "echo entered >/proc/1/fd/1; exec busybox sleep 1000");
  await_all_ready(space, 2);

  const std::string as_guest = space.plugin("check", "--context guest -l app=plain");
  check_fails_with(as_guest, R"(cannot list resource "pods")");
  space.allow_guest("get,list", "pods");
  check_fails_with(as_guest, "pods/exec");
  space.allow_guest("create", "pods/exec");
  CHECK(run(as_guest).status == 1);
  space.await("pod/unpulled", "{.status.containerStatuses[0].state.waiting.reason}", "Pull");
  check_fails_with(space.plugin("check", "unpulled"), "Pull");
  check_fails_with(space.plugin("check", "absent"), "not found");
  check_fails_with(space.plugin("check", "plain -A"), "excludes");
  check_fails_with(space.plugin("check", "-o yaml"), "-o json");

  Child terminal("exec " + space.plugin("check", "mute"), {.terminal = true});
  space.await_log("mute", "entered");
  terminal.type("\x03");
  CHECK(terminal.finish() == 128 + SIGINT);
  CHECK_LACKS(terminal.output(), "VERDICT");
}

TEST_CASE("check -A reports the namespace that it may enter, and then names the refusal in another") {
  const Namespace open("half-open");
  const Namespace shut("half-shut");
  for (const Namespace* space : {&open, &shut}) space->add_pod("half", only_sleeps);
  must("kubectl create clusterrole guest-lists --verb list --resource pods");
  must("kubectl create clusterrolebinding guest-lists --user guest --clusterrole guest-lists");
  for (const Namespace* space : {&open, &shut}) space->allow_guest("get", "pods");
  open.allow_guest("create", "pods/exec");
  for (const Namespace* space : {&open, &shut}) await_all_ready(*space, 1);

  const Outcome outcome = run(plugin_with_no_tools() + " check --context guest -A -l app=half -o json >report");
  must("kubectl delete clusterrolebinding,clusterrole guest-lists");
  CHECK(outcome.status == 125);
  CHECK_HAS(notes_in(outcome.output), R"("pods/exec" in API group "" in the namespace "half-shut")");
  CHECK(must(R"x(jq -r '.containers[] | "\(.namespace) \(.verdict)"' report)x") ==
        "half-open hangs\nhalf-shut unknown\n");
}
