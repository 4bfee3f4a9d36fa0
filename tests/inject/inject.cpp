// kubectl podinit inject: which manifests it reads, and what it writes.
#include "inject/injecting.h"

using namespace support;
using namespace injecting;

TEST_CASE("a chart's pod templates get podinit, all else keeps its meaning, and a second pass changes nothing") {
  REQUIRE(inject("-f chart.yaml >out").status == 0);
  CHECK(query("out", "map(.kind)") == R"(["ConfigMap","Job","Deployment","CronJob"])");
  CHECK(query("out", ".[0:2]") == query("chart.yaml", ".[0:2]"));
  CHECK_HAS(read_file("out"), "big: 9007199254740993\n");
  CHECK(query("out", ".[2].spec.template.spec.containers[0] | [.command, .args]") ==
        R"json([["/.podinit/podinit","--stop-signal","outside","--","/app","$(PORT)"],["a b"]])json");
  CHECK(query("out", ".[3].spec.jobTemplate.spec.template.spec.initContainers[0].image") == "podinit:1");
  REQUIRE(inject("<out >again").status == 0);
  CHECK(read_file("again") == read_file("out"));
}

TEST_CASE("each kind of workload is injected, and JSON stays JSON") {
  for (const auto& [kind, version] : {std::pair{"Pod", "v1"},
                                      {"Deployment", "apps/v1"},
                                      {"StatefulSet", "apps/v1"},
                                      {"DaemonSet", "apps/v1"},
                                      {"Job", "batch/v1"},
                                      {"Rollout", "argoproj.io/v1alpha1"},
                                      {"DeploymentConfig", "apps.openshift.io/v1"}}) {
    write_file("in", pod(R"(, "command": ["/app"])", kind, version));
    REQUIRE(inject("-f in >out").status == 0);
    CHECK(must("jq -j '(.spec.template // .).spec.containers[0].command[0]' out") == "/.podinit/podinit");
  }
}

TEST_CASE("a file reads the same however an editor has saved it") {
  const std::string clean = inject("-f chart.yaml").output;
  for (const char* save :
       {R"(sed 's/$/\r/')", R"(tr '\n' '\r')", R"(sed '1s/^/\xef\xbb\xbf/')", "iconv -f utf-8 -t utf-16"}) {
    must(std::string(save) + " <chart.yaml >saved");
    CHECK_MESSAGE(inject("-f saved").output == clean, save);
  }
}

TEST_CASE("an unknown ENTRYPOINT is never guessed, and one that docker knows is taken word for word") {
  write_file("in", pod(R"(, "args": ["given"])"));
  const Outcome unknown = inject("-f in");
  CHECK(unknown.status == 125);
  CHECK(unknown.output.starts_with("podinit: cannot learn the ENTRYPOINT of container app in Pod/p"));
  CHECK(occurrences(unknown.output, "\n") == 1);

  write_file("bin/docker",
             "#!/bin/sh\necho '[{\"Config\": {\"Entrypoint\": [\"/app\", \"$(A)\"], \"Cmd\": [\"usual\"]}}]'", 0755);
  REQUIRE(inject("-f in >out").status == 0);
  CHECK(query("out", ".[0].spec.containers[0] | .command[2:] + .args") == R"json(["/app","$$(A)","given"])json");
  write_file("in", pod(""));
  REQUIRE(inject("-f in >out").status == 0);
  CHECK(query("out", ".[0].spec.containers[0].command[2:]") == R"json(["/app","$$(A)","usual"])json");
}

TEST_CASE("-c picks one container, and bad input gets one line that names the cause") {
  REQUIRE(inject("-c job -f chart.yaml >out").status == 0);
  CHECK(query("out", ".[2]") == query("chart.yaml", ".[2]"));
  CHECK(occurrences(read_file("out"), "podinit-install") == 1);
  write_file("broken", "a: b\n\tc: [");
  write_file("number", pod(R"(, "command": ["sleep", 5])"));
  for (const auto& [arguments, cause] : {std::pair{"-c other -f chart.yaml", "container other"},
                                         {"-f missing", "No such file"},
                                         {"-f .", "Is a directory"},
                                         {"-f broken", "line 2"},
                                         {"-f number", "lacks its quotes"}}) {
    const Outcome outcome = inject(arguments);
    CHECK(outcome.status == 125);
    CHECK_HAS(outcome.output, cause);
    CHECK(occurrences(outcome.output, "\n") == 1);
  }
}

TEST_CASE("the new emptyDir does not keep the cluster autoscaler from a node, and the pod's own still do") {
  const std::string list = R"(.metadata.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"])";
  write_file("in", pod(R"(, "command": ["/app"])"));
  inject_in();
  CHECK(query("out", ".[0]" + list) == "podinit");
  edit_for_next_pass(list + R"( = "cache,tmp")");
  inject_in();
  CHECK(query("out", ".[0]" + list) == "cache,tmp,podinit");
}

TEST_CASE("a container that mounts the volume podinit elsewhere still finds the binary") {
  write_file("in", pod(R"(, "command": ["/app"], "volumeMounts": [{"name": "podinit", "mountPath": "/tools"}])"));
  inject_in();
  CHECK(query("out", "[.[0].spec.containers[0].volumeMounts[].mountPath]") ==
        R"(["/tools","/.podinit","/.podinit-hold"])");
}

TEST_CASE("text that YAML gives a meaning to stays text") {
  const std::string object = R"(apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {"<<": x, a: "<<", "=": "=", b: "\x7f \x85 \x9f \u2028 \uffff \e é € \U0001F600", c: PodinitStandIn_0_}
more: [{"<<": {a: b}}, "<<", {}, []]
)";
  write_file("in", object + "---\n" + object);
  inject_in();
  CHECK(query("out", ".") == query("in", "."));
  CHECK(occurrences(read_file("out"), R"(a: "<<")") == 2);
}

TEST_CASE("input over 500 levels or 64 MiB is refused") {
  const auto nest = [](std::size_t levels) {
    write_file("in", "apiVersion: v1\nkind: A\na: " + std::string(levels - 1, '[') + std::string(levels - 1, ']'));
  };
  nest(500);
  CHECK(inject_in().empty());
  for (const std::size_t levels : {501U, 9000U}) {
    nest(levels);
    // A limit on files of 1 MB at most, which the indented form of 9,000 levels would far exceed.
    const Outcome deep = run("ulimit -f 1000; PATH=$PWD/bin bin/kubectl-podinit inject --image podinit:1 -f in");
    CHECK(deep.status == 125);
    CHECK(deep.output == "podinit: cannot read in: it is nested deeper than 500 levels\n");
  }
  const Outcome endless = inject("</dev/zero");
  CHECK(endless.status == 125);
  CHECK(endless.output == "podinit: cannot read stdin: it is larger than 64 MiB; split it\n");
}
