// Which containers a copy has and which of its volumes can be written: by default, by flag, and by answer.
#include "e2e/copies.h"

using namespace support;
using namespace e2e;

namespace {

// Returns the folder of its claim.
std::string add_queue(const Namespace& space) {
  std::string volume = space.add_claim("jobs");
  space.apply_file("queue.yaml");
  space.await_log("queue -c worker", "RAN WORKER");
  return volume;
}

std::string all_logs(const Namespace& space, const std::string& pod) {
  return must(space.kubectl("logs --all-containers " + pod));
}

}  // namespace

TEST_CASE("a copy starts only the containers that are asked for, and writes only with --writable") {
  const Namespace space("chosen");
  const std::string volume = add_queue(space);
  const auto writing = [](const std::string& file) {
    return " --keep --exec 'true >/scratch/file && echo scratch is mine; true >/jobs/" + file + "; true'";
  };
  Child alone = space.debug("queue -c app" + writing("alone"));
  Child some = space.debug("queue -c app --with migrate --with proxy" + writing("some"));
  Child all = space.debug("queue -c app --all-containers" + writing("all"));
  Child writable = space.debug("queue -c app --writable --yes" + writing("writable"));
  Child misspelt = space.debug("queue -c app --with wroker --exec true");

  const std::string notes = notes_in(output_of(alone));
  for (const char* word : {"worker", "--with", "jobs", "--writable"}) CHECK_HAS(notes, word);
  CHECK_LACKS(alone.output(), question);
  CHECK(containers_of(space, copy_named_in(notes)) == "app");
  CHECK_LACKS(all_logs(space, copy_named_in(notes)), "RAN ");

  const std::string with_some = copy_named_in(output_of(some));
  CHECK(containers_of(space, with_some) == "app migrate proxy");
  space.await_log(with_some + " -c migrate", "RAN MIGRATE");
  space.await_log(with_some + " -c proxy", "RAN PROXY");

  const std::string with_all = copy_named_in(output_of(all));
  CHECK(containers_of(space, with_all) == "app migrate proxy worker");
  space.await_log(with_all + " -c worker", "RAN WORKER");
  CHECK_LACKS(all_logs(space, with_all), "RAN APP");
  CHECK_HAS(run(space.kubectl("exec " + with_all + " -c worker -- touch /jobs/worker")).output, "Read-only");

  CHECK(containers_of(space, copy_named_in(output_of(writable))) == "app");
  CHECK_LACKS(writable.output(), "read-only");
  CHECK(must("ls " + volume) == "writable\n");
  for (Child* session : {&alone, &some, &all, &writable}) CHECK_HAS(session->output(), "scratch is mine");

  CHECK(misspelt.finish() == 125);
  CHECK_HAS(misspelt.output(), "wroker");
}

TEST_CASE("on a terminal debug asks about a container that shares a volume, and one that is added stops as it would") {
  const Namespace space("asked");
  const std::string volume = add_queue(space);
  Child by_default = space.debug("queue -c app", {.terminal = true});
  Child agreed = space.debug("queue -c app --writable --yes", {.terminal = true});
  Child unasked = space.debug("queue -c app --one-container", {.terminal = true});
  Child unshared = space.debug("queue -c proxy", {.terminal = true});

  by_default.await(question);
  CHECK_HAS(by_default.output(), "worker");
  by_default.type("\r");
  agreed.await(question);
  agreed.type("y\r");
  for (Child* terminal : {&by_default, &agreed, &unasked, &unshared}) await_prompt(*terminal);
  CHECK(by_default.count(question) == 1);
  CHECK(unasked.count(question) == 0);
  CHECK(unshared.count(question) == 0);
  CHECK(containers_of(space, copy_named_in(by_default.output())) == "app");
  CHECK(containers_of(space, copy_named_in(unasked.output())) == "app");
  CHECK(containers_of(space, copy_named_in(unshared.output())) == "proxy");

  const std::string copy = copy_named_in(agreed.output());
  REQUIRE(containers_of(space, copy) == "app worker");
  space.await_log(copy + " -c worker", "RAN WORKER");
  CHECK(space.get(copy, "{.spec.terminationGracePeriodSeconds}") == "45");
  CHECK(run(space.kubectl("exec " + copy + " -c worker -- ls /tmp/post-start")).status == 0);
  for (Child* terminal : {&by_default, &agreed, &unasked, &unshared}) terminal->type("exit 0\r");
  for (Child* terminal : {&by_default, &agreed, &unasked, &unshared}) CHECK(terminal->finish() == 0);
  eventually("nothing is left", [&] { return space.leftovers().empty(); });
  CHECK(read_file(volume + "/stop") == "pre-stop\nfinished\n");
}

TEST_CASE("letting a held init container run and end starts nothing else") {
  const Namespace space("continued");
  add_queue(space);
  const std::string copy = copy_named_in(must(space.plugin("debug", "queue -c migrate --keep --exec true")));
  must(space.plugin("ctl", copy + " continue"));
  space.await_log(copy + " -c migrate", "held open", 2);
  // The container may end before kubectl has the answer.
  run(space.plugin("ctl", copy + " continue"));
  space.await(copy, "{.status.phase}", "Succeeded");
  const std::string logs = all_logs(space, copy);
  CHECK_HAS(logs, "RAN MIGRATE");
  CHECK_MESSAGE(occurrences(logs, "RAN ") == 1, logs);
}

TEST_CASE("each kind of volume that outlives the pod is read-only in a copy, unless --writable is given") {
  const Namespace space("outliving");
  space.add_claim("files");
  space.add_claim("disk");
  // No scheduler has this name, so nothing is ever mounted.
  space.add_pod("app", R"(schedulerName: nobody, automountServiceAccountToken: false,
    volumes: [{name: claim, persistentVolumeClaim: {claimName: files}}, {name: node, hostPath: {path: /absent}},
              {name: nfs, nfs: {server: 127.0.0.1, path: /}}, {name: disk, persistentVolumeClaim: {claimName: disk}},
              {name: scratch, emptyDir: {}}],
    containers: [{name: app, image: 'migrate:1', command: [sleep, '1000'],
                  volumeDevices: [{name: disk, devicePath: /dev/disk}],
                  volumeMounts: [{name: claim, mountPath: /claim}, {name: node, mountPath: /node},
                                 {name: nfs, mountPath: /nfs}, {name: scratch, mountPath: /scratch}]}])");
  // A device has no flag of its own: its claim's decides.
  const std::string writable = R"(.spec | [.volumes[] | select(.persistentVolumeClaim.readOnly).name] as $locked |
    [.containers[] | (.volumeMounts[] | select(.readOnly | not)), .volumeDevices[]? | .name] - $locked | sort[])";
  CHECK(query(space.plugin("debug", "app --dry-run"), writable) == "scratch");
  CHECK(query(space.plugin("debug", "app --dry-run --writable"), writable) == "claim disk nfs node scratch");
}

TEST_CASE("debug says so when a container that it has added fails") {
  const Namespace space("failing-helper");
  space.add_pod("app", R"(terminationGracePeriodSeconds: 1,
    containers: [{name: helper, image: 'migrate:1', command: [cat, /absent]},
                 {name: app, image: 'migrate:1', command: [sleep, '1000']}])");
  Child session = space.debug("app -c app --with helper", {.terminal = true});
  await_prompt(session);
  space.await(copy_named_in(session.output()), "{.status.containerStatuses[*].state}", "exitCode");
  session.type("exit 0\r");
  CHECK(occurrences(output_of(session), "container helper of the copy has failed with status 1") == 1);
}
