// kubectl podinit inject, on files, with a real kubectl and no cluster.
#include "support/child.h"

using namespace support;

namespace {

// With only kubectl, and whatever the test has put into ./bin, on its PATH.
Outcome inject(const std::string& arguments) {
  must(R"(mkdir -p bin && ln -sf "$TEST_KUBECTL" bin/kubectl && cp -n "$TEST_SOURCE"/tests/plugin/chart.yaml .)");
  return run("PATH=$PWD/bin \"$(dirname \"$TEST_BINARY\")\"/kubectl-podinit inject --image podinit:1 " + arguments);
}

// Of all the objects in a file, as kubectl reads them.
std::string query(const std::string& file, const std::string& filter) {
  return must("bin/kubectl patch --local --type merge -p '{}' -o json -f " + file + " | jq -scj " +
              shell_quote(filter));
}

std::string pod(const std::string& container, const std::string& kind = "Pod") {
  const std::string spec = R"({"spec": {"containers": [{"name": "app", "image": "app:1")" + container + "}]}";
  if (kind == "Pod") return spec + R"(, "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}})";
  return R"({"apiVersion": ")" + std::string(kind == "Job" ? "batch" : "apps") + R"(/v1", "kind": ")" + kind +
         R"(", "metadata": {"name": "p"}, "spec": {"template": )" + spec + "}}}";
}

}  // namespace

TEST_CASE("a chart's pod templates get podinit, all else keeps its meaning, and a second pass changes nothing") {
  REQUIRE(inject("-f chart.yaml >out").status == 0);
  CHECK(query("out", "map(.kind)") == R"(["ConfigMap","Job","Deployment","CronJob"])");
  CHECK(query("out", ".[0:2]") == query("chart.yaml", ".[0:2]"));
  CHECK_HAS(read_file("out"), "big: 9007199254740993\n");
  CHECK(query("out", ".[2].spec.template.spec.containers[0] | [.command, .args]") ==
        R"json([["/.podinit/podinit","--","/app","$(PORT)"],["a b"]])json");
  CHECK(query("out", ".[3].spec.jobTemplate.spec.template.spec.initContainers[0].image") == "podinit:1");
  CHECK(inject("<out").output == read_file("out"));
}

TEST_CASE("each kind of workload is injected, and JSON stays JSON") {
  for (const char* kind : {"Pod", "Deployment", "StatefulSet", "DaemonSet", "Job"}) {
    write_file("in", pod(R"(, "command": ["/app"])", kind));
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
