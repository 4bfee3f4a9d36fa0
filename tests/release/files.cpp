// What scripts/release writes.
#include "release/dist.h"
#include "support/container.h"

using namespace support;
using namespace release;

TEST_SUITE_BEGIN("files");

TEST_CASE("SHA256SUMS covers every file of the release") {
  const std::string name = "podinit-" + version();
  const std::string deb = "podinit_" + version();
  const std::string checked = must("cd " + dist("") + " && sha256sum --strict -c SHA256SUMS | sed 's/: OK$//'");
  CHECK(checked == must("LC_ALL=C ls -A " + dist("") + " | grep -vx SHA256SUMS"));
  for (const std::string& file : {name + ".oci.tar", name + ".spdx.json", name + ".tar.gz", name + "-libraries.tar",
                                  deb + "_amd64.deb", deb + "_arm64.deb"}) {
    CHECK_HAS(checked, file + "\n");
  }
  CHECK(occurrences(checked, "\n") == 9);
}

TEST_CASE("two releases of one commit, made in different folders, are the same bytes") {
  const Outcome outcome = run("diff -r " + dist("") + " " + released_clone() + "/dist");
  CHECK_MESSAGE(outcome.status == 0, outcome.output);
}

TEST_CASE("each binary is static, is for its architecture, and names its commit") {
  CHECK_LACKS(version_line(), "git.0000000");
  for (const std::string arch : {"x86_64", "aarch64"}) {
    CAPTURE(arch);
    CHECK_LACKS(must("readelf -l " + dist("podinit-" + arch)), "INTERP");
    CHECK(run_as_init("qemu-" + arch + "-static " + dist("podinit-" + arch) + " --version").output == version_line());
  }
}

TEST_CASE("the image of each architecture holds that binary and nothing else") {
  must("tar -xf " + dist("podinit-VERSION.oci.tar"));
  must(R"(cd blobs/sha256 && for blob in *; do echo "$blob  $blob"; done | sha256sum -c)");
  const auto follow = [](const std::string& file, const std::string& descriptor) {
    return must("jq -j '" + descriptor + R"( | "blobs/" + (.digest | sub(":"; "/"))' )" + file);
  };
  for (const auto& [arch, platform] : {std::pair<std::string, std::string>{"x86_64", "amd64"}, {"aarch64", "arm64"}}) {
    const std::string manifest = follow(follow("index.json", ".manifests[]"),
                                        ".manifests[] | select(.platform.architecture == \"" + platform + "\")");
    CHECK(must("jq -j .architecture " + follow(manifest, ".config")) == platform);
    CHECK(must("tar -xvf " + follow(manifest, ".layers[]")) == "podinit\n");
    CHECK(run("cmp podinit " + dist("podinit-" + arch)).status == 0);
  }
}

TEST_CASE("the .deb of each architecture holds that binary") {
  for (const auto& [arch, platform] : {std::pair<std::string, std::string>{"x86_64", "amd64"}, {"aarch64", "arm64"}}) {
    const std::string deb = dist("podinit_VERSION_" + platform + ".deb");
    CHECK(must("dpkg-deb -f " + deb + " Architecture") == platform + "\n");
    CHECK(run("dpkg-deb -x " + deb + " root && cmp root/usr/bin/podinit " + dist("podinit-" + arch)).status == 0);
  }
}

TEST_CASE("NOTICES holds the whole text of each licence") {
  const std::string notices = read_file(dist("NOTICES"));
  CHECK_HAS(notices, read_file(repository() + "/LICENSE"));
  for (const char* part : {"Rich Felker", "Serge Zaitsev", "Andrew G. Morgan", "Redistributions in binary form",
                           "GNU LESSER GENERAL PUBLIC LICENSE", "END OF TERMS AND CONDITIONS"}) {
    CHECK_MESSAGE(has(notices, part), std::string(part));
  }
}

TEST_CASE("the SPDX file names the binaries' checksums, and the versions whose sources the release holds") {
  const std::string spdx = dist("podinit-VERSION.spdx.json");
  const auto query = [&](const std::string& filter) { return must("jq -r " + shell_quote(filter) + " " + spdx); };
  write_file("sums",
             query(R"jq(.packages[] | select(.checksums) | "\(.checksums[0].checksumValue)  \(.packageFileName)")jq"));
  CHECK(occurrences(must("cd " + dist("") + " && sha256sum -c $OLDPWD/sums"), "OK") == 2);
  CHECK(query("[.relationships[] | .spdxElementId, .relatedSpdxElement] - [.SPDXID, .packages[].SPDXID]") == "[]\n");

  must("tar -x --strip-components=1 -f " + dist("podinit-VERSION-libraries.tar") + " && test -s jsmn.h");
  for (const std::string library : {"musl", "libcap2", "libseccomp"}) {
    must("dpkg-source -x " + library + "_*.dsc " + library);
    CHECK(query(".packages[] | select(.name == \"" + library + "\").versionInfo") ==
          must("dpkg-parsechangelog -S Version -l " + library + "/debian/changelog"));
  }
}

TEST_CASE("a release is refused unless its files are those of a commit") {
  must("git clone -q " + repository() + " tree");
  std::string why;
  SUBCASE("a changed file") { must("echo >>tree/src/main.cpp"), why = "src/main.cpp"; }
  SUBCASE("no repository") { must("rm -rf tree/.git"), why = "git clone"; }
  const Outcome outcome = run("tree/scripts/release");
  CHECK(outcome.status == 1);
  CHECK_HAS(outcome.output, why);
  CHECK(run("test -e tree/dist").status == 1);
}
