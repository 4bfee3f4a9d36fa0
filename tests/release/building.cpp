// How the build scripts refuse what they cannot do.
#include "support/container.h"

using namespace support;

TEST_SUITE_BEGIN("building");

TEST_CASE("on a system that is not Debian 12 or 13, each script says at once what to use") {
  for (const char* system : {"ID=ubuntu\nVERSION_ID=24.04\n", "ID=debian\nVERSION_ID=11\n", ""}) {
    write_file("os-release", system);
    for (const std::string script : {"build", "demo", "test"}) {
      const Outcome outcome =
          run("unshare --mount sh -c 'mount --bind os-release /etc/os-release && $TEST_SOURCE/scripts/" + script + "'");
      CHECK(outcome.status == 1);
      CHECK_HAS(outcome.output, "Debian 12 or 13");
      CHECK_HAS(outcome.output, "Containerfile");
    }
  }
}

TEST_CASE("a patch that no longer fits stops the build, and is named") {
  must("cp -r $TEST_SOURCE/scripts $TEST_SOURCE/packaging .");
  must("sed -i 's/constructor (300)/constructor (1)/' packaging/libcap2/no-constructor.patch");
  const Outcome outcome = run("bash -ec '. scripts/lib/common.sh; unpack_source libcap2 libcap'");
  CHECK(outcome.status == 1);
  CHECK_HAS(outcome.output, "packaging/libcap2/no-constructor.patch does not fit");
}
