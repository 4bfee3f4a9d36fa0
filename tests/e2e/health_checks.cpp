// A podinit that the engine starts beside the container's own, and so with the same variables.
#include "e2e/pod.h"

using namespace support;
using namespace e2e;

namespace {

const std::string health_url = "http://localhost:8080/healthz";

void build_health_check() {
  docker();
  must("docker tag busybox:1.35 busybox:1.35-musl");
  build_example("docker", "Containerfile.health-check", "health-check:1");
}

// Returns the status and the output of each recent check, as "STATUS[OUTPUT]".
std::string await_health(const Box& box, const std::string& health) {
  const std::string inspect =
      box.command("inspect -f '{{.State.Health.Status}} {{range .State.Health.Log}}{{.ExitCode}}[{{.Output}}]{{end}}'");
  std::string seen;
  INFO("the health: ", seen);
  eventually("it is " + health, [&] { return (seen = must(inspect)).starts_with(health + " "); });
  return seen;
}

}  // namespace

TEST_CASE("--probe as a HEALTHCHECK goes healthy and unhealthy, and docker inspect has the reason") {
  build_health_check();
  must("mkdir www && touch www/healthz");
  const Box box("docker",
                "--health-interval 200ms -v $PWD/www:/www -e PODINIT_WAIT_FOR=/www/healthz -e PODINIT_USER=65534:65534 "
                "-e PODINIT_LOG_FORMAT=json -e PODINIT_VERBOSE=1 health-check:1");
  CHECK_HAS(await_health(box, "healthy"), "0[]");
  must("rm www/healthz");
  const std::string checks = await_health(box, "unhealthy");
  CHECK_HAS(checks, "1[podinit: ");
  CHECK_HAS(checks, health_url + ": HTTP 404");
  must("touch www/healthz");
  CHECK_HAS(await_health(box, "healthy"), "0[]");
  CHECK(box.stop() == 143);
}

TEST_CASE("--probe as an exec probe makes a pod ready and unready, and kubectl describe has the reason") {
  need_cluster();
  build_health_check();
  load_into_cluster("health-check:1");
  const Pod pod("health-check");
  pod.await_ready();
  // The image has no rm.
  must(pod.command("debug", "--profile general --image busybox:1.35 --target web -- rm /proc/1/root/www/healthz"));
  pod.await_ready(false);
  std::string seen;
  INFO("the description: ", seen);
  eventually("an event has the reason",
             [&] { return has(seen = must(pod.command("describe")), health_url + ": HTTP 404"); });
  CHECK_HAS(seen, "Readiness probe failed: podinit: ");
  CHECK(pod.status("containerStatuses[0].restartCount") == "0");
}

TEST_CASE("a wait by docker exec times out with no hold, and ctl still reaches the init") {
  build_health_check();
  const Box box("docker", "--health-interval 200ms -e PODINIT_HOLD=failure health-check:1");
  await_health(box, "healthy");
  const Outcome wait = run(box.command("exec", "/podinit --wait-for http://localhost:8080/none --wait-timeout 1s"));
  CHECK(wait.status == 124);
  CHECK_HAS(wait.output, "HTTP 404");
  CHECK_LACKS(wait.output, "held");
  CHECK(run(box.command("exec", "/podinit ctl ready")).status == 0);
}
