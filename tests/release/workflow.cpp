// The GitHub Actions workflow.
#include "release/dist.h"
#include "support/child.h"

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
