// --seccomp against runc, with the same file: every call number, and the arguments that the profiles test.
#include <sstream>

#include "confinement/podman.h"
#include "process/confined.h"

using namespace confinement;
using namespace support;

namespace {

std::string questions() {
  std::string calls;
  for (int number = 0; number < 480; ++number) {
    // The kernel shows no filter its uprobe calls.
    if (number != 335 && number != 336) calls += call(number);
#ifdef __x86_64__
    calls += " i386:" + std::to_string(number) + " x32:" + std::to_string(number + (number < 440 ? 0 : 72));
#endif
  }
  for (const std::string value : {"1", "2", "7", "8", "9", "16", "0x20008", "0xffffffff", "0x100000008",
                                  "0x8000000000000000", "0xffffffffffffffff"}) {
    for (const long number : {SYS_personality, SYS_socket, SYS_flock, SYS_fsync, SYS_fchdir, SYS_fchmod, SYS_listen,
                              SYS_shutdown, SYS_umask, SYS_dup}) {
      calls += call(number, value) + call(number, value + ",3,9");
    }
  }
  return calls;
}

// `options` are for podman.
void check_same_verdicts(const std::string& profile, const std::string& options = "") {
  make_root();
  write_file("root/profile", profile);
  write_file("questions", questions());
  const std::string ask = "/probe ask $(cat questions)";
  std::istringstream expected(podman_run(options + " --security-opt seccomp=$PWD/root/profile", ask));
  std::istringstream actual(
      podman_run(options + " --security-opt seccomp=unconfined", "/podinit --seccomp /profile " + ask));
  std::ostringstream differences;
  int compared = 0;
  for (std::string theirs, ours; expected >> theirs && actual >> ours; ++compared) {
    if (theirs != ours) differences << theirs << " became " << ours.substr(ours.find('=') + 1) << "; ";
  }
  CHECK(compared == occurrences(questions(), " "));
  CHECK(differences.str() == "");
}

// What runc, podinit's launch and the probe need.
constexpr const char* basics = R"({"action": "SCMP_ACT_ALLOW", "names": [
  "arch_prctl", "brk", "capget", "capset", "chdir", "clone", "close", "epoll_ctl", "epoll_pwait", "execve", "exit",
  "exit_group", "faccessat", "faccessat2", "fchown", "fcntl", "fstat", "fstatfs", "futex", "getcwd", "getdents64",
  "getpid", "getppid", "getrandom", "gettid", "ioctl", "kill", "madvise", "mmap", "mprotect", "munmap", "nanosleep",
  "newfstatat", "openat", "prctl", "prlimit64", "read", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sched_yield",
  "seccomp", "set_tid_address", "setgid", "setgroups", "setuid", "sigaltstack", "tgkill", "uname", "wait4", "write",
  "clone3", "no_such_call"]})";

}  // namespace

TEST_SUITE_BEGIN("profiles");

TEST_CASE("Podman's default profile means what it means to runc, whatever the capabilities") {
  for (const char* capabilities : {"", "--cap-drop all", "--cap-add sys_admin,audit_write,sys_time"}) {
    CAPTURE(std::string(capabilities));
    check_same_verdicts(read_file(podman_profile), capabilities);
  }
}

TEST_CASE("argument tests and actions in the OCI dialect mean what they mean to runc") {
  check_same_verdicts(profile_of(R"(
    {"names": ["flock"], "action": "SCMP_ACT_ERRNO", "args": [{"index": 0, "op": "SCMP_CMP_EQ", "value": 8}]},
    {"names": ["fsync"], "action": "SCMP_ACT_ERRNO", "errnoRet": 5,
     "args": [{"index": 0, "op": "SCMP_CMP_GT", "value": 9223372036854775808}]},
    {"names": ["fchdir"], "action": "SCMP_ACT_ERRNO", "errnoRet": 2,
     "args": [{"index": 0, "op": "SCMP_CMP_MASKED_EQ", "value": 9, "valueTwo": 8}]},
    {"names": ["fchmod"], "action": "SCMP_ACT_ERRNO", "errnoRet": 13,
     "args": [{"index": 0, "op": "SCMP_CMP_LE", "value": 8}, {"index": 1, "op": "SCMP_CMP_NE", "value": 0}]},
    {"names": ["listen"], "action": "SCMP_ACT_ERRNO", "errnoRet": 22,
     "args": [{"index": 0, "op": "SCMP_CMP_EQ", "value": 2}, {"index": 0, "op": "SCMP_CMP_EQ", "value": 16}]},
    {"names": ["shutdown"], "action": "SCMP_ACT_ERRNO", "args": [{"index": 0, "op": "SCMP_CMP_LT", "value": 8}]},
    {"names": ["umask"], "action": "SCMP_ACT_ERRNO", "args": [{"index": 0, "op": "SCMP_CMP_GE", "value": 9}]},
    {"names": ["sync"], "action": "SCMP_ACT_ALLOW"},
    {"names": ["acct"], "action": "SCMP_ACT_KILL"},
    {"names": ["swapon"], "action": "SCMP_ACT_KILL_PROCESS"},
    {"names": ["swapoff"], "action": "SCMP_ACT_TRAP"},
    {"names": ["reboot"], "action": "SCMP_ACT_LOG"},
    {"names": ["mount"], "action": "SCMP_ACT_ERRNO", "errnoRet": 5},
    {"names": ["mount"], "action": "SCMP_ACT_ERRNO", "errnoRet": 2})",
                                 R"("architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86", "SCMP_ARCH_X32"],)"));
}

// Each names its architectures: with none named, runc 1.1 leaves out the ENOSYS, while podinit keeps it.
TEST_CASE("calls newer than a profile get ENOSYS, and older ones its default, as from runc") {
  for (const std::string keys : {R"("defaultAction": "SCMP_ACT_ERRNO", "architectures": ["SCMP_ARCH_X86_64"])",
                                 R"("defaultAction": "SCMP_ACT_ERRNO", "defaultErrnoRet": 13,
          "architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86", "SCMP_ARCH_X32"])"}) {
    CAPTURE(keys);
    check_same_verdicts("{" + keys + R"(, "syscalls": [)" + basics + "]}");
  }
}

TEST_CASE("conditions and errno names in the Docker and Podman dialects mean what they mean to runc") {
  const std::string profile = profile_of(R"(
    {"name": "sync", "action": "SCMP_ACT_ERRNO"},
    {"names": ["acct"], "action": "SCMP_ACT_ERRNO", "errno": "EACCES"},
    {"names": ["mount"], "action": "SCMP_ACT_ERRNO", "includes": {"caps": ["CAP_CHOWN", "CAP_SYS_ADMIN"]}},
    {"names": ["swapon"], "action": "SCMP_ACT_ERRNO", "excludes": {"caps": ["CAP_SYS_TIME", "CAP_SYS_ADMIN"]}},
    {"names": ["swapoff"], "action": "SCMP_ACT_ERRNO", "includes": {"arches": ["amd64", "s390x"]}},
    {"names": ["reboot"], "action": "SCMP_ACT_ERRNO", "includes": {"arches": ["arm64"]}},
    {"names": ["chroot"], "action": "SCMP_ACT_ERRNO", "excludes": {"arches": ["amd64"]}})",
                                         R"("archMap": [
    {"architecture": "SCMP_ARCH_X86_64", "subArchitectures": ["SCMP_ARCH_X86"]},
    {"architecture": "SCMP_ARCH_AARCH64", "subArchitectures": ["SCMP_ARCH_ARM"]}],)");
  check_same_verdicts(profile);
  check_same_verdicts(profile, "--cap-add sys_admin");
}
