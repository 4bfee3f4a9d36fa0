// The main of the tests that run programs. Each test starts in an empty folder that anyone may write to,
// with `podinit` and the test programs on PATH. These variables say what to test:
//   TEST_BINARY    the podinit under test          TEST_PROGRAMS  the folder of the built tests/programs
//   TEST_SOURCE    the top of the source tree      TEST_EMULATOR  a program that runs TEST_BINARY, if it needs one
//   TEST_PATIENCE  the seconds after which a wait counts as a hang, if not 90
// For the tests, TEST_TOOLS names the folder that is on PATH, and TEST_MISSING a file of the tools found missing.
#define DOCTEST_CONFIG_IMPLEMENT
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <vector>

#include "support/child.h"
#include "support/tap.h"

namespace {

namespace fs = std::filesystem;

fs::path tools_folder() { return std::getenv("TEST_TOOLS"); }

struct FreshFolder : support::Listener {
  explicit FreshFolder(const doctest::ContextOptions& /*options*/) {}

  static void enter() {
    const fs::path folder = tools_folder().parent_path() / "work";
    fs::current_path("/");
    fs::remove_all(folder);
    fs::create_directory(folder);
    fs::permissions(folder, fs::perms::all);
    fs::current_path(folder);
    fs::resize_file(std::getenv("TEST_MISSING"), 0);
  }
  void test_case_start(const doctest::TestCaseData& /*test*/) override { enter(); }
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override { enter(); }
};

REGISTER_LISTENER("fresh-folder", 1, FreshFolder);

bool become_root_of_user_namespace() {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (unshare(CLONE_NEWUSER) != 0) return false;
  std::ofstream("/proc/self/setgroups") << "deny";
  std::ofstream("/proc/self/uid_map") << "0 " << user << " 1";
  std::ofstream("/proc/self/gid_map") << "0 " << group << " 1";
  return geteuid() == 0;
}

// Copied, because other users may have no way into the build folder.
void gather_tools(const fs::path& tools) {
  fs::create_directory(tools);
  for (const fs::directory_entry& file : fs::directory_iterator(std::getenv("TEST_PROGRAMS"))) {
    if (fs::is_regular_file(file) && !file.path().has_extension()) fs::copy(file, tools);
  }
  const char* emulator = std::getenv("TEST_EMULATOR");
  fs::copy(std::getenv("TEST_BINARY"), tools / (emulator != nullptr ? "emulated" : "podinit"));
  if (emulator != nullptr) {
    std::ofstream(tools / "podinit") << "#!/bin/sh\nexec " << emulator << " -0 \"$0\" " << tools / "emulated"
                                     << " \"$@\"\n";
    fs::permissions(tools / "podinit", fs::status(tools / "emulated").permissions());
  }
  if (const std::string tls = std::getenv("TEST_BINARY") + std::string("-tls"); fs::exists(tls)) fs::copy(tls, tools);
  setenv("TEST_TOOLS", tools.c_str(), 1);
  setenv("PATH", (tools.string() + ":/usr/sbin:/usr/bin:/sbin:/bin:" + std::getenv("PATH")).c_str(), 1);
}

bool is_on_path(const std::string& program) {
  std::istringstream folders(std::getenv("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((fs::path(folder) / program).c_str(), X_OK) == 0) return true;
  }
  return false;
}

// A shell's "not found" is easily lost in a pipeline or a background job, and the test would wait in vain.
// So each tool that is not installed gets a stub, which leaves a note for require_called_tools.
void stub_missing_tools(const fs::path& tools) {
  const fs::path notes = tools.parent_path() / "missing";
  std::ofstream(notes).flush();
  chmod(notes.c_str(), 0666);
  setenv("TEST_MISSING", notes.c_str(), 1);
  const std::map<std::string, std::vector<std::string>> packages{
      {"bash", {"bash"}},
      {"busybox-static", {"busybox"}},
      {"catatonit", {"catatonit"}},
      {"dash", {"dash"}},
      {"dnsmasq-base", {"dnsmasq"}},
      {"dumb-init", {"dumb-init"}},
      {"git", {"git"}},
      {"jq", {"jq"}},
      {"mount", {"mount", "umount"}},
      {"nginx", {"nginx"}},
      {"openssl", {"openssl"}},
      {"procps", {"pgrep", "pkill", "ps"}},
      {"python3", {"python3"}},
      {"redis-server", {"redis-cli", "redis-server"}},
      {"strace", {"strace"}},
      {"tini", {"tini", "tini-static"}},
      {"util-linux", {"flock", "nsenter", "prlimit", "setpriv", "setsid", "unshare"}}};
  for (const auto& [package, programs] : packages) {
    for (const std::string& program : programs) {
      if (is_on_path(program)) continue;
      std::ofstream(tools / program) << "#!/bin/sh\necho '" << program << "; install the package " << package << "' >>"
                                     << notes << "\nexit 127\n";
      chmod((tools / program).c_str(), 0755);
    }
  }
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): which ends the run, as it should
  for (const char* name : {"TEST_BINARY", "TEST_PROGRAMS", "TEST_SOURCE"}) {
    if (std::getenv(name) == nullptr) {
      std::cerr << name << " is not set; run the tests with scripts/test or meson test\n";
      return 1;
    }
    setenv(name, fs::absolute(std::getenv(name)).c_str(), 1);
  }
  if (geteuid() != 0 && !become_root_of_user_namespace()) {
    std::cerr << "these tests need root or user namespaces\n";
    return 1;
  }
  umask(022);
  static_cast<void>(signal(SIGPIPE, SIG_IGN));
  std::string scratch = "/tmp/podinit-test.XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr || chmod(scratch.c_str(), 0755) != 0) return 1;
  gather_tools(fs::path(scratch) / "bin");
  stub_missing_tools(tools_folder());
  const int status = support::run_cases(count, arguments);
  fs::current_path("/");
  fs::remove_all(scratch);
  return status;
}
