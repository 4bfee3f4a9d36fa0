// How debug learns an ENTRYPOINT without running it, and when it does not try.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

const std::string show_command = "app --exec 'podinit ctl status --json'";
const std::string bare_container = "restartPolicy: Never, containers: [{name: app, image: 'both:1'}]";

// Sees every pod of a namespace, however short its life.
class PodWatch {
 public:
  explicit PodWatch(const Namespace& space)
      : space_(&space),
        watch_("exec " + space.kubectl(R"(get pods -w -o 'jsonpath={.metadata.name} hostUsers={.spec.hostUsers})"
                                       R"( class={.spec.runtimeClassName}{"\n"}')")) {
    watch_.await("app ");
  }

  void await_one_by_debug() { watch_.await("-debug-"); }

  // A line for each pod that debug has made so far.
  std::string made_by_debug() {
    // Events come in order, so all the others are in once this one is.
    space_->add_pod("marker", "schedulerName: nobody, " + bare_container);
    watch_.await("marker ");
    write_file("watched", watch_.output());
    return must("sed -n /-debug-/p watched | sort -u");
  }

 private:
  const Namespace* space_;
  Child watch_;
};

}  // namespace

TEST_CASE("debug starts no pod to learn an ENTRYPOINT that a tool knows") {
  const Namespace space("known");
  space.add_pod("app", bare_container);
  PodWatch watch(space);
  CHECK_HAS(must(plugin_with_docker() + " debug -n known " + show_command), R"("from entrypoint","from cmd")");
  const std::string pods = watch.made_by_debug();
  CHECK_MESSAGE(occurrences(pods, "\n") == 1, pods);
}

TEST_CASE("under a RuntimeClass debug starts no pod to learn an ENTRYPOINT, and says how to give the command") {
  const Namespace space("sandboxed");
  space.apply("apiVersion: node.k8s.io/v1\nkind: RuntimeClass\nmetadata: {name: sandbox}\nhandler: runc");
  space.add_pod("app", "runtimeClassName: sandbox, " + bare_container);
  PodWatch watch(space);
  const std::string output = must(space.plugin("debug", show_command));
  CHECK_HAS(notes_in(output), "-- COMMAND");
  CHECK_LACKS(output, "from entrypoint");
  const std::string pods = watch.made_by_debug();
  CHECK_MESSAGE(occurrences(pods, "\n") == 1, pods);
  CHECK_HAS(pods, "class=sandbox");
}

// The lab's runtime has no user namespaces. The first pod would never start, and is judged as it is created.
TEST_CASE("the pods that learn an ENTRYPOINT stay in a user namespace") {
  const Namespace space("unprivileged");
  space.add_pod("app", "hostUsers: false, " + bare_container);
  PodWatch watch(space);
  Child session = space.debug(show_command);
  watch.await_one_by_debug();
  session.stop(SIGINT);
  const std::string pods = watch.made_by_debug();
  INFO(pods, session.output());
  CHECK_HAS(pods, "-program ");
  CHECK(occurrences(pods, "hostUsers=false") == occurrences(pods, "\n"));
}
