// The plugin reads kubectl's flags as kubectl does, and leaves a verb's own flags to the verb.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

TEST_CASE("each command takes kubectl's flags, before or after its name") {
  const Namespace space("flags");
  space.add_pod("app", R"(terminationGracePeriodSeconds: 1,
    containers: [{name: app, image: 'example-app:1', command: [/podinit, --hold, before, --, 'true']}])");
  space.await_log("app", "held open");
  const std::string plugin = plugin_with_no_tools() + " ";
  CHECK(must(space.plugin("ctl", "app shell -c 'echo hi'")) == "hi\n");
  CHECK(must(space.plugin("ctl", "app -c app shell -c 'echo hi'")) == "hi\n");

  for (const std::string flags : {"-n flags", "-n=flags", "-nflags", "--namespace=flags --request-timeout 30s",
                                  "--cluster lab --user=lab --namespace flags"}) {
    CHECK_HAS(must(plugin + flags + " ctl app status --json"), "\"command\"");
    CHECK_HAS(must(plugin + "ctl app " + flags + " status --json"), "\"command\"");
  }

  const std::string token =
      query("kubectl config view --raw -o json", R"(.users[] | select(.name == "guest").user.token)");
  for (const std::string command : {"debug app --dry-run", "attach app --exec true", "ctl app status"}) {
    INFO(command);
    CHECK(run(plugin + "-n flags " + command).status == 0);
    for (const std::string& line : {"--as guest -n flags " + command, command + " -n=flags --token=" + token}) {
      const Outcome refused = run(plugin + line);
      CHECK(refused.status == 125);
      CHECK_HAS(refused.output, R"(User "guest")");
      CHECK_LACKS(refused.output, token);
    }
  }
}
