// podinit --install.
#include "process/scene.h"

using namespace support;

namespace {

void check_installed(const std::string& path) {
  CHECK(run("cmp $TEST_TOOLS/podinit " + shell_quote(path)).status == 0);
  CHECK(must("stat -c %a " + shell_quote(path)) == "755\n");
}

void check_refused(const Outcome& outcome, const std::string& why) {
  CHECK(outcome.status == 125);
  CHECK_HAS(outcome.output, why);
  CHECK(occurrences(outcome.output, "\n") == 1);
}

}  // namespace

TEST_SUITE_BEGIN("install");

TEST_CASE("--install copies podinit to a file or into a folder, silently and whatever the umask") {
  for (const auto& [destination, name] : {std::pair{"bin", "podinit"},
                                          {"bin/", "podinit"},
                                          {"link", "podinit"},
                                          {"bin/tini", "tini"},
                                          {"'bin/two words'", "two words"}}) {
    must("rm -rf bin link && mkdir bin && ln -s bin link");
    const std::string command = std::string("podinit --install ") + destination;
    CAPTURE(command);
    const Outcome outcome = run_as_init(command, "umask 077");
    CHECK(outcome.status == 0);
    CHECK(outcome.output.empty());
    check_installed(std::string("bin/") + name);
    CHECK(must("ls -A bin") == std::string(name) + "\n");
  }
}

TEST_CASE("--install ignores the variables of a run") {
  CHECK(
      run_as_init("env PODINIT_GRACE=nonsense PODINIT_HOLD=before PODINIT_NO=1 podinit --install=copy").output.empty());
  check_installed("copy");
}

TEST_CASE("--install works from a root that holds nothing else, not even /proc") {
  must("mkdir -p root/tools && cp $TEST_TOOLS/podinit root/");
  CHECK(run_as_init("chroot root /podinit --install /tools").status == 0);
  check_installed("root/tools/podinit");
}

TEST_CASE("--install works twice, over itself, and over a podinit that is running") {
  REQUIRE(run_as_init("podinit --install .").status == 0);
  Container running("./podinit -- actor app app 0");
  running.await("ready");
  CHECK(run_as_init("podinit --install .").status == 0);
  CHECK(run_as_init("./podinit --install .").status == 0);
  check_installed("podinit");
  CHECK(running.stop() == 0);
  check_only_saved(running, "app");
}

TEST_CASE("many installs at once, each as PID 1, leave one whole file") {
  must("mkdir bin");
  std::vector<Container> installs;
  installs.reserve(16);
  while (installs.size() < 16) installs.emplace_back("podinit --install bin");
  for (Container& install : installs) CHECK_MESSAGE(install.finish() == 0, install.output());
  check_installed("bin/podinit");
  CHECK(must("ls -A bin") == "podinit\n");
}

TEST_CASE("--install to a missing folder says to make it, and makes nothing") {
  write_file("file", "");
  for (const std::string destination : {"missing/", "missing/podinit", "file/podinit", "file/"}) {
    const Outcome outcome = run_as_init("podinit --install " + destination);
    check_refused(outcome, "create or mount the folder first");
    CHECK_HAS(outcome.output, destination);
  }
  CHECK(must("ls -A; cat file") == "file\n");
}

TEST_CASE("--install to a read-only or a full disk says so, and leaves what was there") {
  std::string options;
  std::string why;
  SUBCASE("read-only") { options = "ro", why = "choose a writable folder"; }
  SUBCASE("full") { options = "size=64k", why = "make room"; }
  const Container container("sleep 100", {},
                            "mkdir disk; mount -t tmpfs tmpfs disk; echo old >disk/podinit; mount -o remount," +
                                options + " disk; touch mounted");
  container.await_success("test -e mounted");
  check_refused(container.exec("podinit --install disk"), why);
  CHECK(container.exec("ls -A disk; cat disk/podinit").output == "podinit\nold\n");
}

TEST_CASE("--install works for any user who may write to the folder, and tells any other") {
  SKIP_UNLESS(is_real_root(), needs_root);
  must("mkdir closed && mkdir -m 777 open");
  CHECK(run_as_init(as_nobody + std::string("podinit --install open")).status == 0);
  check_installed("open/podinit");
  check_refused(run_as_init(as_nobody + std::string("podinit --install closed")), "choose a writable folder");
  CHECK(must("ls -A closed").empty());
}

TEST_CASE("--install replaces no special file") {
  must("mkfifo pipe");
  check_refused(run_as_init("podinit --install pipe"), "neither a file nor a folder");
  CHECK(run("test -p pipe").status == 0);
}

TEST_CASE("--install needs exactly one path") {
  check_refused(run_as_init("podinit --install"), "needs a value");
  check_refused(run_as_init("podinit --install ''"), "expected a path");
  check_refused(run_as_init("podinit --install one two"), "takes one path");
  check_refused(run_as_init("podinit --install " + std::string(300, 'x')), "too long");
  CHECK(must("ls -A").empty());
}
