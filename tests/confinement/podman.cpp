#include "confinement/podman.h"

#include "support/container.h"

namespace confinement {
namespace {

using namespace support;

// In the folder of this run, so that it meets no other.
constexpr const char* lab = R"(PODMAN_LAB_DIR="$TEST_TOOLS/../lab" "$TEST_SOURCE/tests/e2e/labs/podman-lab" )";

}  // namespace

void make_root() { must("mkdir -p root/etc && cp $TEST_TOOLS/podinit $TEST_TOOLS/probe root/"); }

std::string podman_run(const std::string& options, const std::string& command) {
  REQUIRE_MESSAGE(is_real_root(), "podman needs root");
  // The store is a plain folder, which goes with the run's own.
  [[maybe_unused]] static const std::string started = must(lab + std::string("up"));
  return must(lab + ("podman run --rm --passwd=false " + options) + " --rootfs $PWD/root " + command);
}

}  // namespace confinement
