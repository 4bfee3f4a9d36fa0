// A copy keeps the labels that policies go by, and none that would bring it traffic or an owner.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

// Sorted, and without the plugin's own.
std::string labels_of(const Namespace& space, const std::string& pod) {
  return query(
      space.kubectl("get -o json " + pod),
      R"(.metadata.labels | to_entries | map(.key + "=" + .value | select(startswith("podinit/") | not)) | sort[])");
}

}  // namespace

TEST_CASE("a copy keeps as many labels as it can, or those that are asked for, and is never Ready") {
  const Namespace space("labelled");
  space.apply_file("labels.yaml");
  space.allow_guest("get,create,delete", "pods");
  space.allow_guest("create,delete", "configmaps");
  space.allow_guest("create", "pods/exec");
  space.await("pods", "{.items[*].status.phase}", "Running");
  const std::string original = space.get("pods", "{.items[0].metadata.name}");
  const std::string arguments = original + " --keep --exec true";
  Child plain = space.debug(arguments);
  Child added = space.debug(arguments + " --label ticket=1234 --label team=oncall");
  Child kept = space.debug(arguments + " --keep-labels");
  Child unlisted = space.debug(arguments + " --context guest --arch $(dpkg --print-architecture)");

  // Either of the Service's two labels may go.
  const std::string most = labels_of(space, copy_named_in(output_of(plain)));
  CHECK_MESSAGE((most == "team=shop tier=front" || most == "team=shop track=stable"), most);
  for (const char* word : {"budget", "--keep-labels"}) CHECK_HAS(notes_in(plain.output()), word);
  CHECK_HAS(labels_of(space, copy_named_in(output_of(added))), "team=oncall ticket=1234 ");
  CHECK(labels_of(space, copy_named_in(output_of(kept))) == "budget=tight team=shop tier=front track=stable");
  CHECK(labels_of(space, copy_named_in(output_of(unlisted))) == "");
  CHECK_HAS(notes_in(unlisted.output()), "label");

  for (Child* session : {&plain, &added, &kept, &unlisted}) {
    const std::string copy = copy_named_in(session->output());
    CHECK(space.get(copy, R"({.status.phase} {.status.conditions[?(@.type=="Ready")].status})") == "Running False");
    CHECK(space.get(copy, "{.metadata.ownerReferences}") == "");
  }
  // The Service lists the copy that kept its labels, and sends it nothing.
  space.await("endpointslices", "{.items[*].endpoints[*].targetRef.name}", "-debug-");
  CHECK(space.get("endpointslices", "{.items[*].endpoints[?(@.conditions.ready==true)].targetRef.name}") == original);
  CHECK(space.get("events --field-selector involvedObject.kind=ReplicaSet", "{.items[*].reason}") ==
        "SuccessfulCreate");
}

TEST_CASE("a watcher that selects a bare pod's labels, as Airflow does, sees nothing of a debug session") {
  const Namespace space("watched");
  must(space.kubectl("run task --image both:1 --restart Never --labels dag_id=nightly --annotations try_number=1"));
  space.await("pod/task", "{.status.phase}", "Succeeded");
  Child watcher("exec " + space.kubectl("get pods --selector dag_id=nightly --watch -o name"));
  watcher.await("pod/task");
  const std::string output = must(space.plugin("debug", "task --exec 'podinit ctl status --json'"));
  CHECK_HAS(output, "from entrypoint");
  CHECK_HAS(output, "annotations left out: try_number");
  // Events come in order, so the watcher has seen all that there was once it sees this pod.
  must(space.kubectl("run last --image both:1 --restart Never --labels dag_id=nightly"));
  watcher.await("pod/last");
  CHECK_LACKS(watcher.output(), "-debug-");
  CHECK(query(space.plugin("debug", "task --dry-run --keep-labels --keep-annotation try_number"),
              ".metadata | .labels.dag_id, .annotations.try_number") == "nightly 1");
}

TEST_CASE("with --label, debug opens a shell where a policy demands one, also if it must learn the ENTRYPOINT") {
  const Namespace space("policed");
  space.apply_file("team-policy.yaml");
  eventually("the policy applies", [&] {
    return has(run(space.kubectl("run teamless --image both:1 --dry-run=server")).output, "name a team");
  });
  must(space.kubectl("run app --image both:1 --restart Never --labels team=shop"));
  CHECK_HAS(must(space.plugin("debug", "app --label team=shop --exec 'podinit ctl status --json'")), "from entrypoint");
  CHECK(space.leftovers() == "");
}
