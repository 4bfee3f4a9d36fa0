// Holds on a real kubelet, through kubectl logs, exec, annotate and delete, and with probes.
#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

// The announcement's last line.
const std::string held = "lets a pod go on";

}  // namespace

TEST_CASE("a failed init container says how to get in, and after a repair and a retry the pod becomes Ready") {
  const Pod pod("hold-init");
  pod.await_log("setup", held);
  const std::string log = pod.logs("setup");
  CHECK_HAS(log, "sh failed with status 1");
  CHECK_HAS(log, "kubectl exec -it hold-init -n default -c setup -- /podinit ctl shell");

  Child shell("exec " + pod.command("exec -it", "-c setup -- /podinit ctl shell"), {.terminal = true});
  shell.await("# ");
  shell.type("echo \"$DATABASE in $PWD\"; echo mended >$DATABASE.conf; exit 5\n");
  CHECK(shell.finish() == 5);
  CHECK_HAS(shell.output(), "orders in /config");

  must(pod.ctl("setup", "retry"));
  CHECK(pod.wait("setup") == 0);
  pod.await_ready();
  CHECK_HAS(pod.logs("setup"), "mended");
  CHECK(pod.status("initContainerStatuses[0].restartCount") == "0");
}

TEST_CASE("ctl exit 0 lets a pod go on past a failed init container") {
  const Pod pod("hold-init");
  pod.await_log("setup", held);
  must(pod.ctl("setup", "exit 0"));
  CHECK(pod.wait("setup") == 0);
  pod.await_ready();
}

TEST_CASE("deleting a held pod ends the hold, with the command's failure as the status") {
  const Pod pod("hold-init");
  pod.await_log("setup", held);
  CHECK(pod.remove("setup") == 1);
}

TEST_CASE("a running init container can be attached to, looked into and deleted") {
  const Pod pod("init-container");
  pod.await_log("setup", "hello");
  Child attached("exec " + pod.command("attach", "-c setup"));
  attached.await("hello");
  const std::string status = must(pod.ctl("setup", "status"));
  CHECK_HAS(status, "running");
  CHECK_HAS(status, "sh -c 'while :; do sleep 2; echo hello; done'");
  CHECK_HAS(must(pod.ctl("setup", "shell -- env")), "DATABASE=orders\n");
  CHECK(pod.remove("setup") == 143);
}

TEST_CASE("a crash-looping pod is held at its next failure once it is annotated") {
  const Pod pod("hold-on-annotation");
  eventually("it has been restarted", [&] {
    const std::string restarts = pod.status("containerStatuses[*].restartCount");
    return !restarts.empty() && restarts != "0";
  });
  CHECK_LACKS(pod.logs("app"), "held open");
  must(pod.command("annotate", "podinit/hold=failure"));
  pod.await_log("app", held);
  CHECK_HAS(must(pod.ctl("app", "status --json")), R"("exit_status":3)");
}

TEST_CASE("status, retry and exit work with no shell, under any uid, with no capability and a read-only root") {
  const Pod pod("hold-no-shell");
  pod.await_log("app", held);
  const std::string status = must(pod.ctl("app", "status"));
  CHECK_HAS(status, "/app failed with status 2");
  CHECK_HAS(status, "uid 1000650000");
  CHECK_HAS(run(pod.ctl("app", "shell")).output, "kubectl debug");
  must(pod.ctl("app", "retry"));
  pod.await_log("app", held, 2);
  must(pod.ctl("app", "exit 9"));
  CHECK(pod.wait("app") == 9);
}

TEST_CASE("each ctl in a pod of two podinit containers reaches its own") {
  std::string manifest;
  SUBCASE("with a PID namespace each") { manifest = "sidecar"; }
  SUBCASE("with shareProcessNamespace") { manifest = "sidecar-shared-pids"; }
  const Pod pod(manifest);
  pod.await_log("app", "app: ready");
  pod.await_log("sidecar", held);
  CHECK_HAS(must(pod.ctl("app", "status --json")), R"("command":["/app"])");
  CHECK_HAS(must(pod.ctl("sidecar", "status --json")), R"("command":["cat","/etc/sidecar.conf"])");

  CHECK(run(pod.ctl("app", "exit 7")).status == 1);
  must(pod.ctl("sidecar", "exit 7"));
  pod.await_status("containerStatuses[1].lastState.terminated.exitCode", "7");
  CHECK(run(pod.ctl("app", "ready")).status == 0);
  CHECK(pod.logs("app") == "app: ready\n");
}

TEST_CASE("probes take a held container out of service and spare it, but still restart one that hangs") {
  const Pod pod("hold-probes");
  const auto signal_server = [&](const std::string& name) {
    must(pod.command("exec", "-- sh -c 'kill -" + name + " $(pidof httpd)'"));
  };
  // Both probes run each second, and three failures restart a container.
  const auto failed_readiness_probes = [] {
    return std::stoi("0" + must(R"(kubectl get events --field-selector involvedObject.name=hold-probes \
      -o 'jsonpath={range .items[*]}{.count} {.message}{"\n"}{end}' | grep 'Readiness probe failed' | sort -rn)"));
  };
  pod.await_ready();
  signal_server("KILL");
  pod.await_ready(false);
  eventually("six probes have met the hold", [&] { return failed_readiness_probes() >= 6; });
  CHECK(pod.status("containerStatuses[0].restartCount") == "0");
  CHECK_HAS(must(pod.ctl("web", "status")), "httpd failed with status 137");

  must(pod.ctl("web", "retry"));
  pod.await_ready();
  signal_server("STOP");
  pod.await_status("containerStatuses[0].restartCount", "1");
}

TEST_CASE("the kubectl debug line for an image with no shell leads to the container's files") {
  const Pod pod("hold-no-shell");
  pod.await_log("app", held);
  const std::string line = must(pod.ctl("app", R"(shell 2>&1 | grep -o 'kubectl debug[^(]*' |
    sed -e 's/ -it / -c debugger /' -e 's/busybox/&:1.35/' | tr -d '\n')"));
  must(line + " -- sh -c 'ls /proc/1/root/; echo listed'");
  pod.await_log("debugger", "listed");
  CHECK_HAS(pod.logs("debugger"), "podinit");
}
