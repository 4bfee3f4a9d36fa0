// How the build scripts refuse what they cannot do.
#include "release/dist.h"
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
  write_file("packaging/busybox/stale.patch", "--- a/LICENSE\n+++ b/LICENSE\n@@ -1 +1 @@\n-no such line\n+another\n");
  const Outcome outcome = run("bash -ec '. scripts/lib/common.sh; unpack_source busybox busybox'");
  CHECK(outcome.status == 1);
  CHECK_HAS(outcome.output, "packaging/busybox/stale.patch does not fit");
}

TEST_CASE("the source cache takes a newer package once a day, and serves a build with no network") {
  const std::string newest = must("$TEST_SOURCE/scripts/sources 2>/dev/null | grep '^musl '");
  must(
      "mkdir podinit && cp -r ${XDG_CACHE_HOME:-$HOME/.cache}/podinit/sources podinit && touch "
      "podinit/sources.checked");
  must("sed -i 's/^Version: 1.*/Version: 1.0-1/' podinit/sources/musl_*.dsc");
  const std::string musl = "env XDG_CACHE_HOME=$PWD $TEST_SOURCE/scripts/sources 2>said | grep '^musl '";
  CHECK(must(musl) == "musl 1.0-1\n");

  const std::string a_day_later = "touch -d '25 hours ago' podinit/sources.checked && ";
  release::must_slowly(a_day_later + "unshare --net " + musl + " >offline");
  CHECK(read_file("offline") == "musl 1.0-1\n");
  CHECK_HAS(read_file("said"), "the mirror does not answer");
  release::must_slowly(a_day_later + musl + " >online");
  CHECK(read_file("online") == newest);
}

TEST_CASE("a release is refused if a library is older than the one that was wanted") {
  must(
      "mkdir podinit && cp -r ${XDG_CACHE_HOME:-$HOME/.cache}/podinit/sources podinit && touch "
      "podinit/sources.checked");
  must("sed -i 's/^Version: 2.*/Version: 2.6.0-2/' podinit/sources/libseccomp_*.dsc");
  write_file("podinit/sources.log", "lacking: json-c 99-1\nlacking: musl 0.9\n");
  const Outcome outcome = run("XDG_CACHE_HOME=$PWD " + release::repository() + "/scripts/release");
  CHECK(outcome.status == 1);
  for (const char* part :
       {"libseccomp is 2.6.0-2, and 2.6.1 is wanted", "99-1 is wanted", "RELEASE_WITH_OLD_LIBRARIES=1"}) {
    CHECK_HAS(outcome.output, part);
  }
  CHECK_LACKS(outcome.output, "musl");
}
