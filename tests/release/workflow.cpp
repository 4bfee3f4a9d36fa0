// The GitHub Actions workflow.
#include "release/dist.h"
#include "support/container.h"

using namespace support;

namespace {

// Debian has no actionlint. conda-forge's goes into the cache of the scripts.
std::string actionlint() {
  if (run("command -v actionlint").status == 0) return "actionlint";
  const std::string folder = "\"${XDG_CACHE_HOME:-$HOME/.cache}\"/podinit/actionlint";
  std::string program = folder + "/env/bin/actionlint";
  if (run("test -x " + program).status == 0) return program;
  if (run("command -v micromamba").status != 0) return "";
  release::must_slowly("micromamba create -y -q -r " + folder + " -p " + folder + "/env -c conda-forge actionlint");
  return program;
}

}  // namespace

TEST_CASE("the workflow passes actionlint, and calls the scripts that a developer calls" *
          doctest::test_suite("workflow")) {
  const std::string linter = actionlint();
  SKIP_UNLESS(!linter.empty(),
              "Debian has no actionlint, and micromamba, which would fetch it from conda-forge, is not on PATH; "
              "install either of the two");
  must("cp \"$TEST_SOURCE\"/.github/workflows/*.yml . && " + linter + " *.yml");
  CHECK_HAS(read_file("ci.yml"), "run: scripts/test --all\n");
  CHECK_HAS(read_file("ci.yml"), "run: scripts/release\n");
}

TEST_CASE("the workflow's step pushes both images, each with every architecture, to a registry") {
  must("ln -s " + release::dist("podinit-VERSION.oci.tar") + " " + release::dist("podinit-VERSION-debug.oci.tar") +
       " .");
  must(R"(sed -n '/name: Push the images/,/env:/s/^ \{10\}//p' "$TEST_SOURCE"/.github/workflows/ci.yml >step)");
  write_file("registry.yaml",
             "{version: '0.1', storage: {filesystem: {rootdirectory: images}}, http: {addr: '127.0.0.1:5000'}}");
  must("mkdir -p .config/containers");
  write_file(".config/containers/registries.conf", "[[registry]]\nlocation = '127.0.0.1:5000'\ninsecure = true\n");
  // It logs each request, and would block on a pipe that nobody reads.
  Container registry("sh -c 'exec docker-registry serve registry.yaml >registry.log 2>&1'");
  registry.await_success("grep -q 'listening on' registry.log");
  const std::string client = "export HOME=$PWD REGISTRY_AUTH_FILE=$PWD/auth; ";
  const Outcome pushed =
      registry.exec(client +
                    "REGISTRY=127.0.0.1:5000 GH_TOKEN=x GITHUB_ACTOR=a GITHUB_REPOSITORY=Owner/Podinit "
                    "GITHUB_REF_NAME=v" +
                    release::version() + " bash -e step");
  REQUIRE_MESSAGE(pushed.status == 0, pushed.output);
  for (const std::string& tag : {release::version(), release::version() + "-debug"}) {
    CHECK(registry
              .exec(client + "skopeo inspect --raw docker://127.0.0.1:5000/owner/podinit:" + tag +
                    " | jq '.manifests | length'")
              .output == std::to_string(release::architectures().size()) + "\n");
  }
}
