// --seccomp and --seccomp-deny. tests/confinement compares what profiles mean with runc.
#include <unistd.h>

#include "process/confined.h"
#include "process/servers.h"

using namespace support;

namespace {

constexpr const char* no_uname = R"({"names": ["uname"], "action": "SCMP_ACT_ERRNO", "errnoRet": 13})";

std::string verdicts_of(const std::string& profile, const std::string& calls, const std::string& options = "") {
  write_file("profile", profile);
  return verdicts("--seccomp profile " + options, calls);
}

void check_profile_refused(const std::string& profile, const std::vector<std::string>& named) {
  CAPTURE(profile.substr(0, 200));
  write_file("profile", profile);
  check_options_refused("--seccomp profile", named);
}

}  // namespace

TEST_SUITE_BEGIN("filtering");

TEST_CASE("--seccomp-deny fails the named calls with EPERM, or with the errno given") {
  CHECK(verdicts("--seccomp-deny 'mount, uname:ENOSYS' --seccomp-deny chroot:13,acct:eio",
                 call(SYS_mount) + call(SYS_uname) + call(SYS_chroot) + call(SYS_acct) + call(SYS_sync)) ==
        "EPERM ENOSYS EACCES EIO ok ");
  CHECK_HAS(run_as_init("podinit uname", "export PODINIT_SECCOMP_DENY=uname").output, "not permitted");
}

TEST_CASE("--seccomp-deny adds to a profile") {
  CHECK(verdicts_of(profile_of(no_uname), call(SYS_uname) + call(SYS_mount), "--seccomp-deny mount") ==
        "EACCES EPERM ");
  CHECK(verdicts_of(read_file(podman_profile), call(SYS_sync), "--seccomp-deny sync") == "EPERM ");
}

TEST_CASE("an unknown call or errno in --seccomp-deny is refused") {
  for (const std::string value : {"mont", "mount:EWHAT", "mount:", "mount:-1", "mount:70000", ":EPERM"}) {
    check_options_refused("--seccomp-deny chroot," + value, {"--seccomp-deny", value});
  }
}

#ifdef __x86_64__
TEST_CASE("x32 and i386 calls are no way round a filter") {
  SKIP_UNLESS(output_of("probe ask i386:20") == "i386:20=ok\n", "it needs a kernel that takes i386 calls");
  // uname and getpid, by each numbering.
  const std::string calls = " x32:63 i386:122 x32:39 i386:20";
  CHECK(verdicts("--seccomp-deny uname", calls) == "EPERM EPERM EPERM EPERM ");
  CHECK(verdicts_of(profile_of(no_uname, R"("architectures": ["SCMP_ARCH_X86_64", "SCMP_ARCH_X86", "SCMP_ARCH_X32"],)"),
                    calls) == "EACCES EACCES ok ok ");
  CHECK_LACKS(verdicts_of(profile_of(no_uname), calls), "ok");
}
#endif

TEST_CASE("under a profile that does not know clone3, threads start") {
  must(std::string(R"(jq '.defaultErrnoRet = 1 | del(.defaultErrno) | .syscalls[].names -= ["clone3"]' )") +
       podman_profile + " >old");
  CHECK(verdicts("--seccomp old", call(SYS_clone3)) == "ENOSYS ");
  CHECK(output_of("podinit --seccomp old probe thread") == "thread=ok\n");
}

TEST_CASE("a shell, Python with threads and nginx run under Podman's profile") {
  const std::string confined = std::string("podinit --seccomp ") + podman_profile + " ";
  CHECK(output_of(confined + "bash -c 'echo one | tr a-z A-Z; grep ^Seccomp: /proc/self/status'") ==
        "ONE\nSeccomp:\t2\n");
  CHECK(output_of(confined + "python3 -c 'import threading; threading.Thread(target=print, args=[1]).start()'") ==
        "1\n");
  Container container(confined + nginx("listen 127.0.0.1:80; return 200 served;") + " -g 'daemon off;'");
  container.await_success("busybox wget -Y off -qO- http://127.0.0.1/ | grep served");
  CHECK(container.stop() == 0);
}

TEST_CASE("a filtered command cannot trace PID 1 or open its memory") {
  REQUIRE(output_of("podinit probe pry") == "memory=ok\ntrace=ok\n");
  for (const std::string options : {"", "--cap-drop all", "--cap-keep kill,sys_admin,dac_override"}) {
    CHECK(output_of("podinit --seccomp-deny mount " + options + " probe pry") == "memory=EACCES\ntrace=EPERM\n");
  }
  CHECK_HAS(output_of("podinit --seccomp-deny mount --cap-keep sys_ptrace probe caps"), "CapEff:80000\n");
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK_LACKS(output_of("podinit --seccomp-deny mount --user 1000 probe pry"), "ok");
  CHECK_LACKS(output_of(as_nobody + std::string("podinit --seccomp-deny mount probe pry")), "ok");
}

TEST_CASE("the filter does not bind podinit") {
  Container container = start("--seccomp-deny kill,wait4,waitid,socket actor app main");
  CHECK(status_field(container.pid(), "Seccomp_filters") == status_field(getpid(), "Seccomp_filters"));
  CHECK(container.stop() == 0);
  CHECK(output_of("podinit --seccomp-deny socket --wait-for localhost:81 echo ran", "mock close 81") == "ran\n");
}

TEST_CASE("a launch that fails under a filter is still explained") {
  check_one_line(run_as_init("podinit --seccomp-deny write,writev none"), 127, {"none", "PATH"});
  check_one_line(run_as_init("podinit --seccomp-deny execve true"), 126, {"true"});
  write_file("profile", R"({"defaultAction": "SCMP_ACT_ERRNO"})");
  const Outcome outcome = run_as_init("podinit --seccomp profile true", "ulimit -c 0");
  check_one_line(outcome, 126, {"true"});
}

TEST_CASE("the memory used to compile a profile is given back") {
  const auto anonymous_kb = [](const std::string& options) {
    return std::stoi(status_field(start(options + " actor app main").pid(), "RssAnon"));
  };
  CHECK(anonymous_kb(std::string("--seccomp ") + podman_profile) <= anonymous_kb("") + 64);
}

TEST_CASE("a profile as people save it reads like a clean one") {
  const std::string clean = profile_of(no_uname);
  for (const std::string& profile :
       {clean, "\xEF\xBB\xBF" + clean, "\r\n" + profile_of("\r\n\t" + std::string(no_uname) + "\r\n") + "\r\n",
        profile_of(no_uname, R"("comment": "a \"b\"", "_comment": ["x"], "$schema": "y", "//": {"z": 1},)"),
        profile_of(no_uname, R"("architectures": null, "archMap": null, "flags": null,)"),
        std::string(R"({"syscalls": [{"errnoRet": 13, "args": null, "comment": "", "includes": {}, "excludes": null,
                        "action": "SCMP_ACT_ERRNO", "names": ["no_such_call", "\u0075name"]}],
                        "defaultAction": "SCMP_ACT_ALLOW"})"),
        clean + std::string(1'000'000, ' ')}) {
    CAPTURE(profile.substr(0, 300));
    CHECK(verdicts_of(profile, call(SYS_uname) + call(SYS_sync), "-q") == "EACCES ok ");
  }
  CHECK(verdicts_of(R"({"defaultAction": "SCMP_ACT_ALLOW", "syscalls": null})", call(SYS_uname)) == "ok ");
}

TEST_CASE("broken JSON is refused with its line and column") {
  check_profile_refused("{\n  \"defaultAction\": ?\n}", {"profile", "line 2, column 20"});
  check_profile_refused("{\r\n\"defaultAction\":\r\n  \"SCMP_ACT_PERMIT\"}", {"line 3, column", "SCMP_ACT_PERMIT"});
  const std::string clean = profile_of(no_uname);
  for (const std::string& profile :
       {clean.substr(0, clean.size() - 1), clean + clean, clean + "x", profile_of(no_uname + std::string(",")),
        profile_of(std::string(no_uname) + no_uname), std::string(R"({"defaultAction" "SCMP_ACT_ALLOW"})"),
        std::string("[]"), profile_of("1"), profile_of(R"({"names": "uname", "action": "SCMP_ACT_ERRNO"})")}) {
    check_profile_refused(profile, {"line 1, column"});
  }
}

TEST_CASE("what a profile asks and podinit cannot honour is refused by name") {
  check_profile_refused("{}", {"defaultAction"});
  check_profile_refused(profile_of("", R"("listenerPath": "/run/agent",)"), {"listenerPath"});
  check_profile_refused(profile_of("", R"("sycalls": [],)"), {"sycalls"});
  check_profile_refused(profile_of("", R"("architectures": ["SCMP_ARCH_Z80"],)"), {"SCMP_ARCH_Z80"});
  const auto check_rule = [](const std::string& keys, const std::string& named) {
    check_profile_refused(profile_of(R"({"names": ["uname"], )" + keys + "}"), {named});
  };
  check_rule(R"("action": "SCMP_ACT_NOTIFY")", "SCMP_ACT_NOTIFY");
  check_rule(R"("action": "SCMP_ACT_ERRNO", "errno": "EWHAT")", "EWHAT");
  check_rule(R"("action": "SCMP_ACT_ERRNO", "errnoRet": -1)", "-1");
  const std::string test = R"("action": "SCMP_ACT_ERRNO", "args": [{"op": "SCMP_CMP_EQ", )";
  check_rule(test + R"("index": 6, "value": 1}])", "6");
  check_rule(test + R"("index": 0, "value": 18446744073709551616}])", "18446744073709551616");
}

TEST_CASE("a profile that is missing, empty, UTF-16, too large or too deep is refused") {
  check_options_refused("--seccomp none.json", {"none.json", "o such file"});
  check_options_refused("--seccomp /tmp", {"/tmp", "directory"});
  check_options_refused("--seccomp /dev/zero", {"1 MiB"});
  check_profile_refused("", {"profile"});
  check_profile_refused(std::string("\xFF\xFE{\0}\0", 6), {"UTF-16"});
  check_profile_refused(profile_of("") + std::string(1 << 20, ' '), {"1 MiB"});
  check_profile_refused(R"({"comment": )" + std::string(400'000, '[') + std::string(400'000, ']') + "}", {"deep"});
}

TEST_CASE("conditions see the kernel's version, and the capabilities that the command is left with") {
  const std::string profile = profile_of(R"(
    {"names": ["uname"], "action": "SCMP_ACT_ERRNO", "includes": {"minKernel": "3.10"}},
    {"names": ["sync"], "action": "SCMP_ACT_ERRNO", "includes": {"minKernel": "100.0"}},
    {"names": ["mount"], "action": "SCMP_ACT_ERRNO", "excludes": {"caps": ["CAP_SYS_ADMIN"]}})");
  const std::string calls = call(SYS_uname) + call(SYS_sync) + call(SYS_mount);
  CHECK(verdicts_of(profile, calls) == "EPERM ok ok ");
  CHECK(verdicts_of(profile, calls, "--cap-drop sys_admin") == "EPERM ok EPERM ");
}

TEST_CASE("a note in a profile gets a warning, and an unknown key that could be a rule is refused") {
  write_file("profile", profile_of(no_uname, R"("downloadedFrom": "a page\nof ours", )"));
  check_one_line(run_as_init("podinit --seccomp profile true"), 0, {"--seccomp profile", "downloadedFrom"});
  for (const std::string value : {"[]", "{}", "1", "true"}) {
    check_profile_refused(profile_of(no_uname, R"("syscals": )" + value + ", "), {"syscals"});
  }
}

TEST_CASE("a rule against an unknown call gets a warning, and one that allows it does not") {
  write_file("profile", profile_of(R"({"names": ["uname", "frobnicate"], "action": "SCMP_ACT_ERRNO"},
                                      {"names": ["twiddle"], "action": "SCMP_ACT_ALLOW"})"));
  check_one_line(run_as_init("podinit --seccomp profile true"), 0, {"frobnicate", "no effect"});
  CHECK(output_of(std::string("podinit --seccomp ") + podman_profile + " true") == "");
}

TEST_CASE("a profile that forbids the launch is named") {
  for (const std::string action : {"ERRNO", "KILL_PROCESS"}) {
    write_file("strict.json", profile_of(R"({"names": ["execve"], "action": "SCMP_ACT_)" + action + "\"}"));
    CHECK_HAS(run_as_init("podinit --seccomp strict.json true", "ulimit -c 0").output, "strict.json");
  }
}

TEST_CASE("a profile with far more rules than any real one is refused, and one at the limit is not") {
  const auto with_tests = [](int count) {
    std::string rules = no_uname;
    for (int value = 0; value < count; ++value) {
      rules += R"(,{"name": "acct", "action": "SCMP_ACT_ERRNO", "args": [{"op": "SCMP_CMP_EQ", "value": )" +
               std::to_string(value * 7 + 1) + "}]}";
    }
    return profile_of(rules);
  };
  CHECK(verdicts_of(with_tests(512), call(SYS_uname)) == "EACCES ");
  check_profile_refused(with_tests(9000), {"at most", "512"});
}

TEST_CASE("a filter leaves speculation alone, as under runc, unless the profile has flags of its own") {
  const auto flags_of = [](const std::string& more_keys) {
    write_file("profile", profile_of(no_uname, more_keys));
    return output_of("strace -qq -f -e trace=seccomp podinit --seccomp profile true");
  };
  CHECK_HAS(flags_of(""), "SECCOMP_FILTER_FLAG_SPEC_ALLOW");
  CHECK_LACKS(flags_of(R"("flags": [], )"), "SECCOMP_FILTER_FLAG_SPEC_ALLOW");
}
