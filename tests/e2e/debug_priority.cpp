// A copy costs no other pod its place.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

// They are the cluster's, and would change the class of every later copy.
struct Classes {
  Classes() { must("kubectl create priorityclass low --value -10 && kubectl create priorityclass lower --value -20"); }
  Classes(const Classes&) = delete;
  Classes& operator=(const Classes&) = delete;
  ~Classes() { succeeds("kubectl delete priorityclass low lower >/dev/null"); }
};

}  // namespace

TEST_CASE("on a full node, debug preempts neither an original with a negative priority nor a pod below it") {
  const Namespace space("crowded");
  const Classes classes;
  space.allow_guest("get,create,delete", "pods");
  space.allow_guest("create,delete", "configmaps");
  const long room = std::stol(must("kubectl get nodes -o jsonpath='{.items[0].status.allocatable.memory}'"));
  for (const std::string name : {"low", "lower"}) {
    space.add_pod(name, "priorityClassName: " + name +
                            ", terminationGracePeriodSeconds: 1, containers: [{name: app, image: 'migrate:1', command: "
                            "[sleep, '1000'], resources: {requests: {memory: " +
                            std::to_string(room * 2 / 5) + "Ki}}}]");
    space.await("pod/" + name, "{.status.phase}", "Running");
  }
  Child admin = space.debug("low --exec true");
  Child guest = space.debug("low --exec true --context guest --arch $(dpkg --print-architecture)");
  CHECK(admin.finish() == 125);
  CHECK_HAS(admin.output(), "Insufficient memory");
  CHECK_HAS(admin.output(), "a copy preempts no pod");
  CHECK(guest.finish() == 125);
  CHECK_HAS(guest.output(), "list priorityclasses");
  CHECK(space.get("pods low lower", "{.items[*].status.phase}{.items[*].metadata.deletionTimestamp}") ==
        "Running Running");
  // The next test needs the room.
  must(space.kubectl("delete pods low lower"));
}
