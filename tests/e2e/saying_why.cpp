// Waits and failed launches, as a pod's status shows them.
#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

// Only the termination message: the rest of the description repeats the command line.
std::string described_message(const Pod& pod) {
  return must(pod.command("describe", "| sed -n '/^ *Message:/,/Exit Code:/p'"));
}

}  // namespace

TEST_CASE("an init container of podinit alone says what it waits for, and lets the pod go on once that answers") {
  const Pod pod("wait-for");
  pod.await_log("wait", "db:5432");
  CHECK(pod.status("phase") == "Pending");
  // The cluster has no DNS, so the database appears inside the pod.
  must(pod.command("debug",
                   "--profile general --image busybox:1.35 -- "
                   "sh -c 'echo 127.0.0.1 db >>/etc/hosts; exec /bin/httpd -f -p 5432'"));
  CHECK(pod.wait("wait") == 0);
  pod.await_ready();
}

TEST_CASE("a pod that is deleted while it waits ends on the signal, and not as a success") {
  const Pod pod("wait-for");
  pod.await_log("wait", "db:5432");
  CHECK(pod.remove("wait") == 143);
}

TEST_CASE("kubectl describe shows the endpoint and its last reason after a timeout") {
  const Pod pod("late",
                "httpd -p 8080 -h /tmp; exec /podinit --wait-for http://127.0.0.1:8080/health --wait-timeout 2");
  CHECK(pod.wait("late") == 124);
  const std::string message = described_message(pod);
  CHECK_HAS(message, "http://127.0.0.1:8080/health");
  CHECK_HAS(message, "HTTP 404");
}

TEST_CASE("kubectl describe shows that a script was saved with CRLF") {
  const Pod pod("crlf", R"(printf '#!/bin/sh\r\ntrue\r\n' >/start; chmod +x /start; exec /podinit -- /start)");
  CHECK(pod.wait("crlf") == 127);
  CHECK_HAS(described_message(pod), "CRLF");
}

TEST_CASE("an ordinary failure leaves the termination message empty, for FallbackToLogsOnError") {
  const Pod pod("plain", "exec /podinit -- sh -c 'exit 3'");
  CHECK(pod.wait("plain") == 3);
  CHECK(pod.status("containerStatuses[0].state.terminated.message").empty());
}
