// kubectl podinit check: each verdict beside the time that a real deletion takes.
#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

#include "e2e/namespace.h"

using namespace support;
using namespace e2e;

namespace {

constexpr int grace_seconds = 12;

// A pod whose container `app` is judged. One whose command has the word "ready" prints it once its signals are set up.
struct Kind {
  std::string name;
  std::string verdict;
  bool hangs;
  std::string command;
  std::string image = "programs:1";
  std::string container = {};  // more fields, each with a comma after it
  std::string pod = {};
  std::string list = "containers";
};

std::string script(const std::string& shell, const std::string& text) { return shell + ", -c, \"" + text + "\""; }

std::string python_after(const std::string& line) {
  return "/usr/bin/python3, -uc, \"import signal, sys, time; " + line + "; print('ready'); time.sleep(1000)\"";
}

std::string node_after(const std::string& line) {
  return "/usr/bin/node, -e, \"" + line + "; setInterval(() => {}, 1e6); console.log('ready')\"";
}

const std::string looping_shell = script("sh", "echo ready; while :; do sleep 1; done");
const std::string stuck_trap = script("sh", "trap 'exit 0' TERM; echo ready; while :; do sleep 1000; done");
const std::string quit_trap = script("sh", "trap 'exit 0' QUIT; echo ready; while :; do sleep 1; done");
const std::string trap_and_wait = "trap 'exit 0' TERM; echo ready; sleep 1000 & wait";
const std::string trap_and_server =
    script("sh", "trap 'exit 0' TERM; echo ready; /usr/lib/cni/dhcp daemon -socketpath /dev/shm/s; echo ended");
const std::string trap_and_port = script("sh", "trap 'exit 0' TERM; echo ready; httpd -f -p 8080; echo ended");
const std::string trap_and_read =
    script("/usr/bin/bash", "trap 'exit 0' TERM; echo ready; while read -r line; do :; done < <(tail -F /dev/null)");
const std::string only_waits = script("sh", "nc -l -p 8080 & trap wait TERM; echo ready; wait");
const std::string python_handler = python_after("signal.signal(15, lambda *_: sys.exit())");
const std::string python_deaf = python_after("signal.signal(15, signal.SIG_IGN)");

std::string pre_stop(const std::string& action) { return "lifecycle: {preStop: {" + action + "}},"; }

std::vector<Kind> plain_kinds() {
  return {
      {"shell-loop", "hangs", true, looping_shell},
      {"sh-c-cat", "hangs", true, "sh, -c, cat", "programs:1", "stdin: true,"},
      {"sleep-infinity", "hangs", true, "/usr/bin/sleep, infinity"},
      {"stuck-trap", "hangs", true, stuck_trap},
      {"stuck-trap-bash", "hangs", true, script("/usr/bin/bash", "trap exit TERM; echo ready; tail -f /dev/null; :")},
      {"trap-and-server", "may hang", true, trap_and_server},
      {"trap-and-wait", "stops", false, script("/usr/bin/dash", trap_and_wait)},
      {"trap-and-wait-bash", "stops", false, script("/usr/bin/bash", trap_and_wait)},
      {"trap-and-short-sleep", "stops", false, script("sh", "trap exit TERM; echo ready; while :; do sleep 2; done")},
      {"trap-and-read", "stops", false, trap_and_read},
      {"trap-that-only-waits", "may hang", true, only_waits},
      {"trap-that-kills", "may hang", false,
       script("sh", "nc -l -p 8080 & trap 'kill $!; wait' TERM; echo ready; wait")},
      {"interactive", "hangs", true, "/usr/bin/bash", "programs:1", "stdin: true, tty: true,"},
      {"exit-trap-bash", "may hang", false, script("/usr/bin/bash", "trap : EXIT; echo ready; sleep 1000; :")},
      {"go", "stops", false, "/usr/lib/cni/dhcp, daemon, -socketpath, /dev/shm/s"},
      {"node", "may hang", true, node_after("process.title = 'npm start'")},
      {"node-handler", "may hang", false, node_after("process.on('SIGTERM', () => process.exit())")},
      {"php", "may hang", true,
       std::filesystem::canonical("/usr/bin/php").string() + ", -r, 'echo \"ready\", PHP_EOL; for (;;) sleep(9);'"},
      {"python", "hangs", true, python_after("pass")},
      {"python-handler", "stops", false, python_handler},
      {"python-sigwait", "may hang", false,
       python_after("signal.pthread_sigmask(0, [15]); print('ready'); signal.sigwait([15]); sys.exit()")},
  };
}

std::vector<Kind> kinds_with_an_init() {
  return {
      {"tini-node", "stops", false, "/usr/bin/tini, --, " + node_after("0")},
      {"tini-deaf", "hangs", true, "/usr/bin/tini, --, " + python_deaf},
      {"tini-stuck-trap", "hangs", true, "/usr/bin/tini, --, " + stuck_trap},
      {"dumb-init-stuck-trap", "stops", false, "/usr/bin/dumb-init, " + stuck_trap},
      {"podinit-loop", "stops", false, "/podinit, --, " + looping_shell},
      {"podinit-deaf", "hangs", true, "/podinit, --, " + python_deaf},
      {"podinit-grace-deaf", "stops", false, "/podinit, --grace, 1s, --, " + python_deaf},
      {"podinit-stuck-trap", "stops", false, "/podinit, --, " + stuck_trap},
      {"podinit-trap-and-server", "may hang", true, "/podinit, --, " + trap_and_server},
      {"podinit-trap-and-port", "stops", false, "/podinit, --, " + trap_and_port},
      {"podinit-trap-and-read", "stops", false, "/podinit, --, " + trap_and_read},
      {"podinit-only-waits", "may hang", true, "/podinit, --, " + only_waits},
      {"podinit-interactive", "stops", false, "/podinit, --, /usr/bin/bash", "programs:1", "stdin: true, tty: true,"},
      {"podinit-grace-from-map", "stops", false, "/podinit, --, " + python_deaf, "programs:1",
       "envFrom: [{configMapRef: {name: settings}}],"},
      {"tini-group-from-script", "stops", false, "env, TINI_KILL_PROCESS_GROUP=1, /usr/bin/tini, --, " + stuck_trap},
      {"podinit-as-tini", "stops", false, "/tini, -s, --grace, 1s, --, " + python_deaf},
  };
}

std::vector<Kind> kinds_by_pod_or_image() {
  const std::string plain = "programs:1";
  const std::string shared = "shareProcessNamespace: true,";
  const std::string other = "containers: [{name: other, image: 'podinit:0.2.0', args: [--pause]}],";
  const std::string first =
      "initContainers: [{name: other, image: 'podinit:0.2.0', args: [--pause], restartPolicy: Always}],";
  return {
      {"hook-short", "stops", false, python_handler, plain, pre_stop("exec: {command: [sleep, '1']}")},
      {"hook-long", "hangs", true, python_handler, plain,
       pre_stop("sleep: {seconds: " + std::to_string(grace_seconds) + "}")},
      {"hook-ends-it", "may hang", false, script("sh", "echo ready; until [ -e /dev/shm/end ]; do sleep 1; done"),
       plain, pre_stop("exec: {command: [touch, /dev/shm/end]}")},
      {"shared-loop", "stops", false, looping_shell, plain, "", shared},
      {"shared-deaf", "hangs", true, python_deaf, plain, "", shared + first},
      {"node-pids-loop", "stops", false, looping_shell, plain, "", "hostPID: true,"},
      {"node-pids-deaf", "hangs", true, python_deaf, plain, "", "hostPID: true,"},
      {"stopsignal-quit-trap", "stops", false, quit_trap, "quits:1"},
      {"stopsignal-quit-python", "hangs", true, python_handler, "quits:1"},
      {"stopsignal-int-loop", "may hang", false, looping_shell, "interrupted:1"},
      {"stopsignal-int-python", "stops", false, python_after("pass"), "interrupted:1"},
      {"init-container", "hangs", true, looping_shell, plain, "", other, "initContainers"},
      {"sidecar", "hangs", true, looping_shell, plain, "restartPolicy: Always,", other, "initContainers"},
      {"cat-only", "hangs", true, "sleep, '1000'", "no-shell:1"},
      {"cat-only-tini", "stops", false, "/usr/bin/tini-static, --, sleep, '1000'", "no-shell:1"},
      {"podinit-only", "unknown", false, "/podinit, --pause", "podinit:0.2.0"},
      {"podinit-and-its-shell", "stops", false, "/podinit, --, /podinit-shell, sleep, '1000'", "equipped:1"},
      {"nothing", "unknown", true, "/sleep, '1000'", "sleep-alone:1"},
  };
}

// The pods see this machine's /usr, which spares copying Node, PHP and Python.
void stock_programs() {
  require_installed("/usr/bin/node", "nodejs");
  require_installed("/usr/bin/php", "php-cli");
  for (const std::string program : {"python3", "tini", "dumb-init"}) require_installed("/usr/bin/" + program, program);
  make_busybox_root();
  must("cd root && ln -s usr/lib usr/lib64 . && cp $TEST_TOOLS/podinit . && ln podinit tini");
  import_root("docker", "programs:1");
  must("printf 'FROM programs:1\\nSTOPSIGNAL SIGQUIT' | docker build -t quits:1 -");
  must("printf 'FROM programs:1\\nSTOPSIGNAL SIGINT' | docker build -t interrupted:1 -");
  must("mkdir root && cp /bin/busybox root/sleep");
  import_root("docker", "sleep-alone:1");
  must("mkdir root && cp $(dirname " + plugin_path() + ")/podinit-shell $TEST_TOOLS/podinit root/");
  import_root("docker", "equipped:1");
  load_into_cluster("equipped:1 programs:1 quits:1 interrupted:1 sleep-alone:1");
}

// The finalizer keeps its last status readable. It is confined as far as a pod can be.
std::string manifest_of(const Kind& kind) {
  return "---\napiVersion: v1\nkind: Pod\nmetadata: {name: " + kind.name +
         ", labels: {judged: ''}, finalizers: [podinit.example/keep]}\nspec: {" + kind.pod +
         " terminationGracePeriodSeconds: " + std::to_string(grace_seconds) +
         ", automountServiceAccountToken: false, volumes: [{name: usr, hostPath: {path: /usr}}], " + kind.list +
         ": [{name: app, image: '" + kind.image + "', command: [" + kind.command + "], " + kind.container +
         " volumeMounts: [{name: usr, mountPath: /usr, readOnly: true}], securityContext: {runAsUser: 4321,"
         " readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}}]}\n";
}

// By the first word of each line, the rest of it.
std::map<std::string, std::string> by_pod(const std::string& text) {
  std::map<std::string, std::string> values;
  std::istringstream lines(text);
  for (std::string pod, rest; lines >> pod >> std::ws && std::getline(lines, rest);) values[pod] = rest;
  return values;
}

// `value` is a jq expression, with the pod as $pod, for the status of its container app. Null leaves the pod out.
std::map<std::string, std::string> of_each_app(const Namespace& space, const std::string& value) {
  const std::string filter =
      ".items[] as $pod | $pod.status | (.containerStatuses + .initContainerStatuses)[]? | "
      "select(.name == \"app\") | " +
      value + " | values | \"\\($pod.metadata.name) \\(.)\"";
  return by_pod(must(space.kubectl("get pods -o json") + " | jq -r " + shell_quote(filter)));
}

// From when the kubelet takes up the deletion, so that a busy machine adds little.
std::map<std::string, int> seconds_to_delete(const Namespace& space, std::size_t pods) {
  must(space.kubectl("delete pods --all --wait=false"));
  const std::string beginnings = R"x(jq -r '.items[] | select(.involvedObject.fieldPath | endswith("{app}")) |
                                         "\(.involvedObject.name) \(.firstTimestamp | fromdate)"')x";
  std::map<std::string, std::string> began;
  std::map<std::string, std::string> ended;
  eventually("every container has ended", [&] {
    return (ended = of_each_app(space, ".state.terminated.finishedAt | values | fromdate")).size() == pods;
  });
  eventually("the kubelet has told of every stop", [&] {
    began = by_pod(must(space.kubectl("get events --field-selector reason=Killing -o json | ") + beginnings));
    return began.size() == pods;
  });
  must(space.kubectl("get pods -o name | xargs ") + space.kubectl(R"(patch -p '{"metadata":{"finalizers":null}}')"));
  std::map<std::string, int> seconds;
  for (const auto& [pod, time] : ended) seconds[pod] = static_cast<int>(std::stol(time) - std::stol(began.at(pod)));
  return seconds;
}

}  // namespace

TEST_CASE("check calls no container stops that hangs in a deletion, and none hangs that stops") {
  const Namespace space("judged");
  stock_programs();
  std::vector<Kind> kinds = plain_kinds();
  for (const auto& more : {kinds_with_an_init(), kinds_by_pod_or_image()}) {
    kinds.insert(kinds.end(), more.begin(), more.end());
  }
  std::string manifests;
  for (const Kind& kind : kinds) manifests += manifest_of(kind);
  must(space.kubectl("create configmap settings --from-literal PODINIT_GRACE=1s"));
  space.apply(manifests);
  eventually("every container runs", [&] { return of_each_app(space, ".state.running").size() == kinds.size(); });
  const auto announcers = std::ranges::count_if(kinds, [](const Kind& kind) { return has(kind.command, "ready"); });
  space.await_log("-l judged -c app", "ready", static_cast<int>(announcers));

  const Outcome checked = run(plugin_with_docker() + " check -n judged -o json >report");
  REQUIRE_MESSAGE(checked.status == 1, checked.output);
  auto verdicts = by_pod(
      must(R"x(jq -r '.containers[] | select(.container == "app") | "\(.pod) \(.verdict): \(.reason)"' report)x"));
  // With no way to read the image, a handler for another signal leaves the question open.
  CHECK_HAS(must(space.plugin("check", "stopsignal-quit-trap")), "may hang");

  auto seconds = seconds_to_delete(space, kinds.size());
  for (const Kind& kind : kinds) {
    std::cout << "# " << std::left << std::setw(25) << kind.name << std::right << std::setw(3) << seconds[kind.name]
              << " s  " << verdicts[kind.name] << "\n";
    INFO(kind.name, ": ", verdicts[kind.name], ", in ", seconds[kind.name], " s");
    CHECK(verdicts[kind.name].starts_with(kind.verdict + ":"));
    const bool has_hung = seconds[kind.name] >= grace_seconds;
    CHECK(has_hung == kind.hangs);
    CHECK(kind.verdict != (has_hung ? "stops" : "hangs"));
  }
}
