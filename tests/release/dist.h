// Releases of the source tree under test, as its files stand. Each is made once, when a test first asks for it.
#pragma once

#include <string>
#include <vector>

namespace release {

struct Architecture {
  std::string kernel;    // armv7
  std::string platform;  // arm
  std::string debian;    // armhf
  std::string emulator;  // qemu-arm-static
};

// The lists in scripts/lib/architectures.sh.
std::vector<Architecture> architectures();
std::vector<Architecture> plugin_architectures();

// Runs a script that may compile or download, and so has no time limit. Fails the test unless it succeeds.
void must_slowly(const std::string& script);

// A repository whose one commit holds the tree.
std::string repository();
// The same, after scripts/release. dist-native/ holds a release for this machine's architecture alone.
std::string released();
// A clone of it with another name, umask and time zone, after a release for this machine's architecture alone.
std::string released_clone();

// X.Y.Z
std::string version();
// What --version prints in a build of that commit.
std::string version_line();
// The path of a file of the release, where VERSION in its name stands for the version.
std::string dist(std::string name);
// The path of the release's binary for this machine.
std::string native_binary();
// The name of the plugin's archive for that machine.
std::string plugin_archive(const Architecture& host);

}  // namespace release
