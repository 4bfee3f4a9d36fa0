// What scripts/release writes.
#include "release/dist.h"
#include "support/container.h"

using namespace support;
using namespace release;

TEST_SUITE_BEGIN("files");

TEST_CASE("SHA256SUMS covers every file of the release") {
  const std::string name = "podinit-" + version();
  const std::string checked = must("cd " + dist("") + " && sha256sum --strict -c SHA256SUMS | sed 's/: OK$//'");
  CHECK(checked == must("LC_ALL=C ls -A " + dist("") + " | grep -vx SHA256SUMS"));
  std::vector<std::string> files{"NOTICES", "podinit.yaml"};
  for (const char* end : {".oci.tar", "-debug.oci.tar", ".spdx.json", ".tar.gz", "-libraries.tar", "-busybox.tar"}) {
    files.push_back(name + end);
  }
  for (const auto& [arch, platform, debian, emulator] : architectures()) {
    files.insert(files.end(), {"podinit-" + arch, "podinit-tls-" + arch, "podinit-shell-" + arch,
                               "podinit_" + version() + "_" + debian + ".deb"});
  }
  for (const Architecture& arch : plugin_architectures()) files.push_back(plugin_archive(arch));
  for (const std::string& file : files) CHECK_HAS(checked, file + "\n");
  CHECK(occurrences(checked, "\n") == std::ssize(files));
}

TEST_CASE("two releases of one commit, made in different folders, are the same bytes") {
  const Outcome outcome = run("diff -r " + released() + "/dist-native " + released_clone() + "/dist");
  CHECK_MESSAGE(outcome.status == 0, outcome.output);
}

TEST_CASE("each binary is for its architecture, and names its commit") {
  CHECK_LACKS(version_line(), "git.0000000");
  for (const Architecture& architecture : architectures()) {
    for (const std::string program : {"podinit-", "podinit-tls-"}) {
      const std::string binary = dist(program + architecture.kernel);
      CAPTURE(binary);
      CHECK(run_as_init(architecture.emulator + " " + binary + " --version").output == version_line());
    }
  }
}

TEST_CASE("podinit-tls checks a certificate on each architecture, under emulation") {
  must("bash $TEST_SOURCE/tests/servers/make-certificates");
  for (const Architecture& arch : architectures()) {
    CAPTURE(arch.kernel);
    const auto probe = [&](const std::string& certificate, const std::string& option) {
      return run_as_init(arch.emulator + " " + dist("podinit-tls-" + arch.kernel) +
                             " --wait-timeout 1m --probe https://127.0.0.1:8443/",
                         "export SSL_CERT_FILE=ca.crt; openssl s_server -quiet -www -accept 127.0.0.1:8443 -cert " +
                             certificate + ".pem " + option +
                             " >server.log 2>&1 & podinit -q --wait-for 127.0.0.1:8443");
    };
    for (const auto& [certificate, version] : {std::pair{"rsa", "-tls1_2"}, {"p384", "-tls1_3"}}) {
      const Outcome outcome = probe(certificate, version);
      CHECK_MESSAGE(outcome.status == 0, outcome.output);
    }
    CHECK_HAS(probe("expired", "").output, "expired on 2021-03-04");
  }
}

TEST_CASE("each podinit-shell and each podinit-tls fits in a ConfigMap") {
  for (const Architecture& arch : architectures()) {
    CAPTURE(arch.kernel);
    for (const std::string program : {"podinit-shell-", "podinit-tls-"}) {
      CHECK(read_file(dist(program + arch.kernel)).size() <= 1'000'000);
    }
  }
}

TEST_CASE("podinit and its shell work on each architecture, under emulation") {
  for (const Architecture& arch : architectures()) {
    must_slowly(repository() + "/tests/elsewhere/emulated " + arch.kernel + " " + dist(""));
  }
}

TEST_CASE("each image holds the binaries of its architecture and the licences, and has a numeric user") {
  std::string tag = "podinit:" + version();
  std::string archive = "podinit-VERSION.oci.tar";
  std::string files = "licenses/\nlicenses/LGPL-2.1\nlicenses/LICENSE\nlicenses/NOTICES\npodinit\n";
  std::string init = "podinit-";
  SUBCASE("plain") {}
  SUBCASE("debug") {
    tag += "-debug", archive = "podinit-VERSION-debug.oci.tar", files += "podinit-shell\n", init += "tls-";
  }
  must("tar -xf " + dist(archive));
  must(R"(cd blobs/sha256 && for blob in *; do echo "$blob  $blob"; done | sha256sum -c)");
  CHECK(must(R"(jq -j '.manifests[].annotations["org.opencontainers.image.ref.name"]' index.json)") == tag);
  const auto follow = [](const std::string& file, const std::string& descriptor) {
    return must("jq -j '" + descriptor + R"( | "blobs/" + (.digest | sub(":"; "/"))' )" + file);
  };
  for (const auto& [arch, platform, debian, emulator] : architectures()) {
    const std::string manifest = follow(follow("index.json", ".manifests[]"),
                                        ".manifests[] | select(.platform.architecture == \"" + platform + "\")");
    CHECK(must("jq -j .architecture " + follow(manifest, ".config")) == platform);
    CHECK(must("tar -xvf " + follow(manifest, ".layers[]")) == files);
    CHECK(must("jq -j .config.User " + follow(manifest, ".config")) == "65532:65532");
    CHECK(must("jq -j '.variant // empty' " + follow(manifest, ".config")) == (arch == "armv7" ? "v7" : ""));
    CHECK_HAS(read_file("licenses/LGPL-2.1"), "GNU LESSER GENERAL PUBLIC LICENSE");
    must("test -x podinit && cmp podinit " + dist(init + arch));
    if (has(files, "shell")) must("test -x podinit-shell && cmp podinit-shell " + dist("podinit-shell-" + arch));
  }
}

TEST_CASE("each archive of the plugin holds a static plugin, the binaries of every architecture, and the licences") {
  for (const Architecture& host : plugin_architectures()) {
    CAPTURE(host.kernel);
    const std::string files = must("rm -rf ./* && tar -xvf " + dist(plugin_archive(host)));
    CHECK(occurrences(files, "\n") == 5 + 3 * std::ssize(architectures()));
    CHECK_HAS(read_file("helm/plugin.yaml"), "\nversion: " + version() + "\n");
    CHECK_LACKS(must("readelf -l kubectl-podinit"), "INTERP");
    CHECK(must(host.emulator + " ./kubectl-podinit --version") == "kubectl-" + version_line());
    for (const Architecture& node : architectures()) {
      must("for name in podinit podinit-tls podinit-shell; do file=$name-" + node.kernel + "; cmp $file " +
           dist("$file") + " || exit; done");
    }
    must("cmp NOTICES " + dist("NOTICES") + " && cmp LICENSE " + repository() + "/LICENSE");
  }
}

TEST_CASE("the krew manifest names each archive of the plugin, with its checksum") {
  const std::string to_json = "import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)";
  write_file("manifest", must("/usr/bin/python3 -c '" + to_json + "' <" + dist("podinit.yaml")));
  CHECK(must("jq -j '.kind, .metadata.name, .spec.version' manifest") == "Pluginpodinitv" + version());
  for (const Architecture& host : plugin_architectures()) {
    const std::string query = R"(jq -j '.spec.platforms[] | select(.selector.matchLabels == {os: "linux", arch: ")" +
                              host.platform + R"("}) | .sha256, "  ", (.uri | sub(".*/"; "")), "\n", .bin' manifest)";
    CHECK(must(query) == must("cd " + dist("") + " && sha256sum " + plugin_archive(host)) + "kubectl-podinit");
  }
}

TEST_CASE("the .deb of each architecture holds plain podinit, and names the libraries in that") {
  for (const auto& [arch, platform, debian, emulator] : architectures()) {
    const std::string deb = dist("podinit_VERSION_" + debian + ".deb");
    CHECK(must("dpkg-deb -f " + deb + " Architecture") == debian + "\n");
    CHECK(must("dpkg-deb -f " + deb + " Built-Using | sed 's/ ([^)]*)//g'") == "musl, libcap2, libseccomp, json-c\n");
    CHECK(run("dpkg-deb -x " + deb + " root && cmp root/usr/bin/podinit " + dist("podinit-" + arch)).status == 0);
  }
}

TEST_CASE("lintian finds no error in any .deb") {
  must_slowly("lintian --allow-root --fail-on error " + dist("*.deb"));
}

TEST_CASE("-l names the libraries' versions as the SPDX file does, and libseccomp is 2.6 or newer") {
  const std::string licences = run_as_init(native_binary() + " -l").output;
  const auto version_of = [](const std::string& part) {
    return must("jq -j '.packages[] | select(.name == \"" + part + "\").versionInfo' " +
                dist("podinit-VERSION.spdx.json"));
  };
  for (const std::string part : {"musl", "libseccomp", "json-c"}) CHECK_HAS(licences, part + " " + version_of(part));
  CHECK_HAS(licences, "libcap " + version_of("libcap2"));
  CHECK_LACKS(licences, "Mbed TLS");
  const std::string mbedtls = version_of("mbedtls");
  CHECK_HAS(run_as_init(dist("podinit-tls-$(uname -m)") + " -l").output,
            "Mbed TLS " + mbedtls.substr(0, mbedtls.find('-')));
  must("dpkg --compare-versions " + version_of("libseccomp") + " ge 2.6");
}

TEST_CASE("NOTICES holds the whole text of each licence") {
  const std::string notices = read_file(dist("NOTICES"));
  CHECK_HAS(notices, read_file(repository() + "/LICENSE"));
  CHECK_HAS(notices, read_file("/usr/share/common-licenses/Apache-2.0"));
  for (const char* part : {"Rich Felker", "Eric Haszlakiewicz", "Andrew G. Morgan", "Redistributions in binary form",
                           "GNU LESSER GENERAL PUBLIC LICENSE", "END OF TERMS AND CONDITIONS", "Erik Andersen",
                           "GNU GENERAL PUBLIC LICENSE", "Niels Lohmann", "University of Cincinnati", "GNU C Library",
                           "The Mbed TLS Contributors"}) {
    CHECK_MESSAGE(has(notices, part), std::string(part));
  }
}

TEST_CASE("the SPDX file names the binaries' checksums, and the versions whose sources the release holds") {
  const std::string spdx = dist("podinit-VERSION.spdx.json");
  const auto query = [&](const std::string& filter) { return must("jq -r " + shell_quote(filter) + " " + spdx); };
  write_file("sums",
             query(R"jq(.packages[] | select(.checksums) | "\(.checksums[0].checksumValue)  \(.packageFileName)")jq"));
  CHECK(occurrences(must("cd " + dist("") + " && sha256sum -c $OLDPWD/sums"), "OK") ==
        3 * std::ssize(architectures()) + std::ssize(plugin_architectures()));
  CHECK(query("[.relationships[] | .spdxElementId, .relatedSpdxElement] - [.SPDXID, .packages[].SPDXID]") == "[]\n");
  CHECK(
      query(
          R"jq([.relationships[] | select(.relatedSpdxElement | startswith("SPDXRef-mbedtls")).spdxElementId] as $users |
                   ($users | sort) == [.packages[] | select(.name == "podinit-tls").SPDXID])jq") == "true\n");

  must("tar -x --strip-components=1 -f " + dist("podinit-VERSION-libraries.tar"));
  must("tar -x --strip-components=1 -f " + dist("podinit-VERSION-busybox.tar"));
  for (const std::string library : {"musl", "libcap2", "libseccomp", "json-c", "mbedtls", "busybox"}) {
    must("dpkg-source -x " + library + "_*.dsc " + library);
    CHECK(query(".packages[] | select(.name == \"" + library + "\").versionInfo") ==
          must("dpkg-parsechangelog -S Version -l " + library + "/debian/changelog"));
  }
  const std::string licences = query(R"jq(.packages[] | "\(.name): \(.licenseDeclared)")jq");
  for (const char* line : {"busybox: GPL-2.0-only", "podinit-shell: GPL-2.0-only", "nlohmann-json3: MIT",
                           "cli11: BSD-3-Clause", "glibc: LGPL", "mbedtls: Apache-2.0"}) {
    CHECK_HAS(licences, line);
  }
}

TEST_CASE(
    "BusyBox's source comes with its licence, its configuration, patches that apply, and all that its script needs") {
  must("tar -x --strip-components=1 -f " + dist("podinit-VERSION-busybox.tar"));
  must("dpkg-source -x busybox_*.dsc source && cmp LICENSE source/LICENSE");
  must("cat packaging/busybox/*.patch | patch -d source -p1 --force --fuzz=0");
  must("diff -r packaging/busybox " + repository() + "/packaging/busybox");
  CHECK_HAS(read_file("README"), "podinit-" + version() + "-libraries.tar");
  // The cache names a folder after its ingredients, so a patch that is missing would give another.
  CHECK(must("scripts/busybox") == must(repository() + "/scripts/busybox"));
  CHECK_HAS(read_file("busybox.config"), "\nCONFIG_FEATURE_SH_STANDALONE=y\n");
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
