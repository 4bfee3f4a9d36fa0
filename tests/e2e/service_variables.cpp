// The variables that the kubelet sets for each Service in a pod's namespace.
#include "e2e/namespace.h"

using namespace support;
using namespace e2e;

TEST_CASE("a Service named podinit brings no warning, and its variables reach the command") {
  const Namespace space("linked");
  must(space.kubectl("create service clusterip podinit --tcp 80 --tcp 443"));
  const std::string address = space.get("service/podinit", "{.spec.clusterIP}");
  // If the kubelet has not yet heard of the Service, the container starts again.
  space.add_pod("app",
                "containers: [{name: app, image: 'example-app:1', args: [sh, -c, 'echo $PODINIT_SERVICE_HOST']}]");
  CHECK(space.await_log("app", address) == address + "\n");
}
