// The lines that a hold prints, typed as they stand, in a namespace other than the client's.
#include "e2e/namespace.h"

using namespace support;
using namespace e2e;

namespace {

// The announcement's last line.
const std::string announced = "lets a pod go on";

std::string line_with(const std::string& text, const std::string& start) {
  const std::size_t at = text.find(start);
  REQUIRE_MESSAGE(at != std::string::npos, text);
  return text.substr(at, text.find_first_of("(\n", at) - at);
}

std::string replaced(std::string text, const std::string& part, const std::string& by) {
  const std::size_t at = text.find(part);
  REQUIRE_MESSAGE(at != std::string::npos, text);
  return text.replace(at, part.size(), by);
}

void check_that_it_opens_a_shell(const std::string& line) {
  INFO(line);
  Child terminal("exec " + line, {.terminal = true});
  await_prompt(terminal);
  terminal.type("exit $CODE\r");
  CHECK(terminal.finish() == 42);
}

}  // namespace

TEST_CASE("a hold's kubectl line works as printed, and marks what it cannot know") {
  const Namespace space("announced");
  const std::string containers =
      "containers: [{name: other, image: 'example-app:1'}, {name: app, image: 'example-app:1', args: ['false'], env: "
      "[{name: PODINIT_HOLD, value: failure}, {name: CODE, value: '42'}]}]";
  space.add_pod("token", containers);
  space.add_pod("no-token", "automountServiceAccountToken: false, " + containers);
  check_that_it_opens_a_shell(line_with(space.await_log("token -c app", announced), "kubectl exec"));
  check_that_it_opens_a_shell(
      replaced(line_with(space.await_log("no-token -c app", announced), "kubectl exec"), "NAMESPACE", "announced"));
}

TEST_CASE("from a kubectl debug container in a restricted namespace, ctl says that podinit is in another container") {
  const Namespace space("announced-strict");
  must("kubectl label namespace announced-strict pod-security.kubernetes.io/enforce=restricted");
  space.add_pod("bare",
                R"(securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}},
    containers: [{name: app, image: 'static-app:1', command: [/podinit, --hold, failure, --, /app],
                  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}])");
  space.await_log("bare", announced);
  const std::string line = line_with(run(space.kubectl("exec bare -- /podinit ctl shell")).output, "kubectl debug");
  CHECK_LACKS(line, "--profile=general");
  // The lab's busybox has a tag, and the script needs no terminal.
  must(replaced(replaced(line, "busybox", "busybox:1.35"), " -it", " -c debugger") +
       " -- sh -c '/proc/1/root/podinit ctl retry; echo status $?'");
  const std::string log = space.await_log("bare -c debugger", "status ");
  CHECK_HAS(log, "another container");
  CHECK_HAS(log, "kubectl exec");
  CHECK_LACKS(log, "status 0");
}
