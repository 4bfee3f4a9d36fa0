// What keeps kubectl podinit from its work gets one line with the cluster's own reason, and leaves nothing behind.
#include <sstream>
#include <vector>

#include "e2e/namespace.h"

using namespace support;
using namespace e2e;

namespace {

const std::string sleeper = "{name: app, image: 'migrate:1', command: [sleep, '1000']";

void check_failure(Child& client, const std::string& reason) {
  const int status = client.finish();
  INFO(client.output());
  CHECK(status == 125);
  std::vector<std::string> failures;
  std::istringstream lines(client.output());
  for (std::string line; std::getline(lines, line);) {
    CHECK(line.starts_with("podinit: "));
    if (!has(line, "waiting for") || has(line, reason)) failures.push_back(line);
  }
  REQUIRE(failures.size() == 1);
  CHECK_HAS(failures[0], reason);
}

void check_failure(const std::string& command, const std::string& reason) {
  Child client(command);
  client.close_input();
  check_failure(client, reason);
}

}  // namespace

TEST_CASE("the plugin names a pod, container, context or kubectl that is not there") {
  const Namespace space("absent");
  space.add_pod("app", "terminationGracePeriodSeconds: 1, containers: [" + sleeper + "}]");
  check_failure(space.plugin("debug", "nobody"), R"(pods "nobody" not found)");
  check_failure(space.plugin("debug", "deployment/nobody"), R"("nobody" not found)");
  check_failure(space.plugin("debug", "app -c nothing"), "no container nothing");
  check_failure(space.plugin("debug", "app --context nowhere"), "nowhere");
  check_failure(space.plugin("ctl", "nobody status"), R"(pods "nobody" not found)");
  check_failure("PATH=$PWD " + plugin_path() + " debug app", "kubectl is not on PATH");
  space.await("pod/app", "{.status.phase}", "Running");
  check_failure(space.plugin("ctl", "app status"), "kubectl podinit debug app");
  CHECK(space.leftovers() == "");
}

TEST_CASE("debug names each permission that it lacks, and works with few") {
  const Namespace space("guarded");
  space.add_pod("app", "terminationGracePeriodSeconds: 1, containers: [" + sleeper + "}]");
  const std::string debug =
      space.plugin("debug", "app --context guest --arch $(dpkg --print-architecture) --exec 'echo entered'");
  check_failure(debug, R"(User "guest" cannot get resource "pods")");
  space.allow_guest("get", "pods");
  CHECK_HAS(must(space.plugin("debug", "app --context guest --dry-run")), "--arch");
  check_failure(debug, R"(User "guest" cannot create resource "configmaps")");
  space.allow_guest("create,delete", "configmaps");
  check_failure(debug, R"(User "guest" cannot create resource "pods")");
  CHECK(space.leftovers() == "");
  space.allow_guest("create,delete", "pods");
  check_failure(debug, R"(resource "pods/exec")");
  eventually("nothing is left", [&] { return space.leftovers().empty(); });
  space.allow_guest("create", "pods/exec");
  const std::string output = must(debug);
  CHECK_HAS(output, "entered\n");
  CHECK_LACKS(output, "cannot");
  eventually("nothing is left", [&] { return space.leftovers().empty(); });
}

TEST_CASE("debug gives the cluster's reason for a copy that cannot start") {
  const Namespace space("unstartable");
  const Namespace full("full");
  // This registry would be the lab's own loopback.
  const std::string unpullable = "containers: [{name: app, image: '127.0.0.1:5000/absent:1'";
  space.add_pod("image", unpullable + ", command: [/app]}]");
  space.add_pod("entrypoint", unpullable + "}]");
  space.add_pod("large", "containers: [" + sleeper + ", resources: {requests: {cpu: '10000'}}}]");
  full.add_pod("app", "terminationGracePeriodSeconds: 1, containers: [" + sleeper + "}]");
  must(full.kubectl("create quota one --hard pods=1"));

  Child image = space.debug("image");
  Child entrypoint = space.debug("entrypoint");
  Child large = space.debug("large");
  full.await("quota/one", "{.status.used.pods}", "1");
  Child over_quota = full.debug("app");
  check_failure(over_quota, "exceeded quota");
  CHECK_HAS(over_quota.output(), "attach");
  check_failure(image, "connection refused");
  check_failure(entrypoint, "connection refused");
  check_failure(large, "Insufficient cpu");
  CHECK(space.leftovers() == "");
  CHECK(full.leftovers() == "");
}
