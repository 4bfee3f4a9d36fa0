#include "release/dist.h"

#include <filesystem>
#include <sstream>

#include "e2e/engines.h"

namespace release {
namespace {

using namespace support;
namespace fs = std::filesystem;

std::string native_release(const std::string& script) { return "RELEASE_ARCHITECTURES=$(uname -m) " + script; }

// Runs `script` in a folder that outlives the test, unless that has been done. Returns the folder.
std::string once(const std::string& step, const std::string& name, const std::string& script) {
  const fs::path scratch = fs::path(std::getenv("TEST_TOOLS")).parent_path();
  const std::string mark = scratch / (step + ".done");
  std::string folder = scratch / name;
  fs::create_directories(folder);
  // What the mirror has is not what these tests are about.
  if (!fs::exists(mark)) {
    must_slowly("export RELEASE_WITH_OLD_LIBRARIES=1; cd " + folder + "; " + script + "; touch " + mark);
  }
  return folder;
}

std::vector<Architecture> listed(const std::string& list) {
  const std::string script =
      R"(. "$TEST_SOURCE/scripts/lib/architectures.sh"; for arch in "${)" + list +
      R"sh([@]}"; do echo "$arch ${platforms[$arch]} ${debian_names[$arch]} $(emulator_of "$arch")"; done)sh";
  std::istringstream lines(must("bash -c " + shell_quote(script)));
  std::vector<Architecture> all;
  for (Architecture one; lines >> one.kernel >> one.platform >> one.debian >> one.emulator;) all.push_back(one);
  REQUIRE(!all.empty());
  return all;
}

}  // namespace

std::vector<Architecture> architectures() { return listed("architectures"); }

std::vector<Architecture> plugin_architectures() { return listed("plugin_architectures"); }

void must_slowly(const std::string& script) {
  const bool succeeded = e2e::succeeds("exec >slow.log 2>&1 </dev/null; set -e; " + script);
  REQUIRE_MESSAGE(succeeded, script, "\n", read_file("slow.log"));
  fs::remove("slow.log");
}

std::string repository() {
  return once(
      "commit", "first",
      "tar -C \"$TEST_SOURCE\" --exclude=./.git --exclude=./build --exclude=./dist -c . | tar -x --no-same-owner; "
      "export GIT_CONFIG_GLOBAL=/dev/null; git init -q; git add -A; "
      "git -c user.name=test -c user.email=test@podinit.invalid commit -qm test");
}

std::string released() {
  repository();
  return once("release", "first", native_release("scripts/release") + "; mv dist dist-native; scripts/release");
}

std::string released_clone() {
  return once("clone", "second/and-deeper",
              "umask 077; git clone -q file://" + repository() + " .; cd /; " +
                  native_release("TZ=XXX-13 \"$OLDPWD/scripts/release\""));
}

std::string version() { return must("podinit --version | cut -d' ' -f2 | tr -d '\\n'"); }

std::string version_line() { return "podinit " + must(repository() + "/scripts/version " + version()); }

std::string dist(std::string name) {
  if (has(name, "VERSION")) name.replace(name.find("VERSION"), std::size("VERSION") - 1, version());
  return released() + "/dist/" + name;
}

std::string native_binary() { return dist("podinit-$(uname -m)"); }

std::string plugin_archive(const Architecture& host) {
  return "kubectl-podinit-" + version() + "-linux-" + host.platform + ".tar.gz";
}

}  // namespace release
