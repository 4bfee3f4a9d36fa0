// --user, --cap-keep, --cap-drop and --no-new-privs.
#include <linux/capability.h>
#include <sys/prctl.h>

#include "process/confined.h"

using namespace support;

namespace {

std::string ids(int user, int group, const std::string& others, const std::string& home) {
  const auto thrice = [](int id) { return std::to_string(id) + "," + std::to_string(id) + "," + std::to_string(id); };
  return "uid=" + thrice(user) + " gid=" + thrice(group) + " groups=" + others + " home=" + home + "\n";
}

std::string ids_as(const std::string& user, const std::string& first = accounts()) {
  return output_of("setpriv --groups 7 env HOME=/root podinit --user " + shell_quote(user) + " probe ids", first);
}

std::string caps_with(const std::string& options) { return output_of("podinit " + options + " probe caps"); }

std::string every_set(const std::string& mask) {
  std::string lines;
  for (const char* set : {"CapInh:", "CapPrm:", "CapEff:", "CapBnd:", "CapAmb:"}) lines += set + mask + "\n";
  return lines;
}

bool in_any_set(const std::string& report, int capability) {
  for (std::size_t at = 0; (at = report.find("Cap", at)) != std::string::npos; ++at) {
    if ((std::stoull(report.substr(at + 7), nullptr, 16) >> capability & 1) != 0) return true;
  }
  return false;
}

// As OpenShift starts a container.
constexpr const char* restricted = "setpriv --reuid 100123 --regid 0 --clear-groups --bounding-set -all --nnp ";

}  // namespace

TEST_SUITE_BEGIN("privileges");

TEST_CASE("--user takes names and numbers, and sets the groups and HOME") {
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK(ids_as("app") == ids(1000, 1000, "", "/home/app"));
  CHECK(ids_as("1000") == ids(1000, 1000, "", "/home/app"));
  CHECK(ids_as(" app\r") == ids(1000, 1000, "", "/home/app"));
  CHECK(ids_as("team") == ids(1001, 50, "29,44,", "/srv/team"));
  CHECK(ids_as("1001") == ids(1001, 50, "29,44,", "/srv/team"));
  CHECK(ids_as("team:video") == ids(1001, 44, "", "/srv/team"));
  CHECK(ids_as("app:77") == ids(1000, 77, "", "/home/app"));
  CHECK(ids_as("4321") == ids(4321, 0, "", "/"));
  CHECK(ids_as("4321:staff") == ids(4321, 50, "", "/"));
}

TEST_CASE("--user takes numbers where there is no passwd file") {
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK(ids_as("1000:1000", "mount -t tmpfs none /etc") == ids(1000, 1000, "", "/"));
  check_options_refused("--user app", {"app"}, "mount -t tmpfs none /etc");
}

TEST_CASE("an unknown user or group, or an id out of range, runs nothing") {
  check_options_refused("--user ap", {"'ap'", "/etc/passwd"}, accounts());
  check_options_refused("--user app:staf", {"'staf'", "/etc/group"}, accounts());
  for (const std::string user : {"-1", "4294967295", "4294967296", "18446744073709551616", "1000:4294967296", "1000:-1",
                                 "1000x", "0x10", "1:2:3", ":", "' '"}) {
    check_options_refused("--user=" + user, {}, accounts());
  }
  check_options_refused("--user ''", {"--user"});
}

TEST_CASE("a passwd entry with a broken id never stands for root") {
  const std::string first = accounts();
  write_file("passwd", "blank:x:::::\nword:x:one:one:::\nwrapped:x:4294967296:4294967296:::\nshort:x\n");
  for (const std::string user : {"blank", "word", "wrapped", "short"}) {
    check_options_refused("--user " + user, {user}, first);
  }
}

TEST_CASE("/dev/stdout can be opened after leaving root") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const Setup& setup : {Setup{}, on_terminal}) {
    Container container("podinit --user 1000 " + sh("echo out >/dev/stdout && echo err >/dev/stderr"), setup);
    CHECK_MESSAGE(container.finish() == 0, container.output());
    CHECK_ORDER(container.output(), "out", "err");
  }
}

TEST_CASE("a file on stdout keeps its owner") {
  SKIP_UNLESS(is_real_root(), needs_root);
  output_of("podinit --user 1000 true >file");
  CHECK(must("stat -c %u file") == "0\n");
}

TEST_CASE("a non-root command binds port 80 with --cap-keep net_bind_service, and not without") {
  SKIP_UNLESS(is_real_root(), needs_root);
  CHECK(output_of("podinit --user 1000 probe bind 80") == "bind=EACCES\n");
  CHECK(output_of("podinit --user 1000 --cap-keep net_bind_service " + sh("probe bind 80")) == "bind=ok\n");
  CHECK_HAS(caps_with("--user 1000 --cap-keep net_bind_service"), every_set("400"));
  CHECK_HAS(caps_with("--user 1000"), "CapInh:0\nCapPrm:0\nCapEff:0\n");
}

TEST_CASE("--cap-keep leaves just those in all five sets, however they are typed") {
  CHECK_HAS(caps_with("--cap-keep CAP_CHOWN,Net_Raw --cap-keep ' cap_kill'"), every_set("2021"));
  CHECK(caps_with("--cap-keep none") == every_set("0") + "NoNewPrivs:0\n");
  CHECK_HAS(output_of("podinit probe caps", "export PODINIT_CAP_KEEP='chown, net_raw'"), every_set("2001"));
}

TEST_CASE("--cap-drop takes those from all five sets, and no other") {
  const std::string report = output_of(
      "setpriv --inh-caps +net_raw,+kill --ambient-caps +net_raw,+kill podinit --cap-drop net_raw,kill probe caps");
  CHECK_FALSE_MESSAGE(in_any_set(report, CAP_NET_RAW), report);
  CHECK_FALSE_MESSAGE(in_any_set(report, CAP_KILL), report);
  CHECK(output_of("podinit --cap-drop net_raw probe bind 80") == "bind=ok\n");
  CHECK_HAS(caps_with("--cap-drop ALL"), every_set("0"));
}

TEST_CASE("an unknown or contradictory capability is refused") {
  check_options_refused("--cap-keep net_bind", {"--cap-keep", "net_bind"});
  check_options_refused("--cap-drop chown,nonsense", {"--cap-drop", "nonsense"});
  check_options_refused("--cap-drop 99", {"99"});
  check_options_refused("--cap-drop 'chown kill'", {"chown kill"});
  check_options_refused("--cap-keep chown --cap-drop chown", {"CHOWN"});
}

TEST_CASE("--no-new-privs is set on request, and by either seccomp option") {
  write_file("profile", profile_of(""));
  for (const char* option : {"--no-new-privs", "--seccomp profile", "--seccomp-deny mount"}) {
    CHECK_HAS(caps_with(option), "NoNewPrivs:1");
  }
}

TEST_CASE("without CAP_SETPCAP, no_new_privs stands in for the bounding set") {
  const std::string report = output_of("setpriv --bounding-set -setpcap podinit --cap-drop all probe caps");
  CHECK_HAS(report, "CapPrm:0\nCapEff:0\n");
  CHECK_HAS(report, "NoNewPrivs:1");
}

TEST_CASE("podinit itself drops before it waits, and keeps only CAP_KILL besides") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container("podinit --user 1000:50 --cap-keep net_bind_service --wait-for /none true");
  container.await("/none");
  CHECK(status_field(container.pid(), "Uid") == "1000\t1000\t1000\t1000");
  CHECK(status_field(container.pid(), "Gid") == "50\t50\t50\t50");
  CHECK(status_field(container.pid(), "CapPrm") == "0000000000000420");
}

TEST_CASE("a confined command is stopped and drained as any other") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container = start("--user 1000 --cap-drop all --seccomp-deny kill actor app main");
  Child session = container.enter("exec actor app root");
  session.await("ready");
  CHECK(container.stop() == 0);
  check_only_saved(container, "main");
  CHECK(session.finish() == 0);
}

TEST_CASE("with no CAP_KILL, --user still lets podinit stop the command") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container("setpriv --bounding-set -kill podinit --user 1000 actor app main");
  container.await("ready");
  CHECK(container.stop() == 0);
  check_only_saved(container, "main");
}

TEST_CASE("with no privilege, asking for what already holds succeeds") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const std::string options : {"--user 100123", "--user 100123:0", "--cap-drop all", "--cap-keep none",
                                    "--cap-drop net_raw --no-new-privs", "--seccomp-deny mount"}) {
    CHECK(output_of(restricted + ("podinit " + options) + " echo ran") == "ran\n");
  }
  // Runtimes repeat the primary group in the list.
  CHECK(output_of("setpriv --reuid 1000 --regid 1000 --groups 1000 podinit --user 1000:1000 echo ran") == "ran\n");
}

TEST_CASE("with no privilege, asking for more says what is missing") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const auto& [options, missing] : {std::pair{"--user 1000:0", "CAP_SETUID"},
                                         {"--user 100123:5", "CAP_SETGID"},
                                         {"--cap-keep net_bind_service", "CAP_NET_BIND_SERVICE"}}) {
    check_one_line(run_as_init(restricted + std::string("podinit ") + options + " echo ran"), 125, {missing});
  }
}

TEST_CASE("when any step of the drop fails, or only feigns success, the command never runs") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const auto prctl_call = [](int option) { return call(SYS_prctl, std::to_string(option)); };
  const auto failing = [](const std::string& step, int error) {
    return "probe fail" + step + " " + std::to_string(error) + " ";
  };
  const std::string confined =
      "podinit --user team --cap-keep net_bind_service --seccomp-deny mount --no-new-privs echo ran";
  REQUIRE(output_of(failing(call(SYS_acct), EPERM) + confined, accounts()) == "ran\n");
  for (const std::string& step :
       {prctl_call(PR_CAPBSET_DROP), prctl_call(PR_SET_KEEPCAPS), call(SYS_setgroups), call(SYS_setresgid),
        call(SYS_setresuid), call(SYS_capset), prctl_call(PR_CAP_AMBIENT), prctl_call(PR_SET_NO_NEW_PRIVS)}) {
    for (const int error : {EPERM, EINVAL, 0}) {
      INFO("call", step, " answers ", error);
      check_one_line(run_as_init(failing(step, error) + confined, accounts()), 125, {});
    }
  }
  const std::string no_filters = failing(prctl_call(PR_SET_SECCOMP), EINVAL) + failing(call(SYS_seccomp), ENOSYS);
  check_one_line(run_as_init(no_filters + confined, accounts()), 125, {});
}

TEST_CASE("a run with no confinement option makes none of its calls") {
  const std::string trace = "strace -o calls -e trace=prctl,capget,capset,seccomp,%creds ";
  output_of(trace + "podinit --cap-drop all true");
  CHECK_HAS(read_file("calls"), "PR_CAPBSET_DROP");
  output_of(trace + "podinit true");
  // As it loads, libcap counts the kernel's capabilities, by halving 64.
  CHECK(occurrences(read_file("calls"), "PR_CAPBSET_READ") <= 6);
  for (const char* name :
       {"PR_CAPBSET_DROP", "capget", "capset", "seccomp", "setres", "PR_SET_DUMPABLE", "NO_NEW_PRIVS"}) {
    CHECK_LACKS(read_file("calls"), name);
  }
}

TEST_CASE("-l shows the notices that the static binary owes") {
  const std::string notices = output_of("podinit -l");
  for (const char* part : {"MIT", "musl", "libcap", "libseccomp", "Lesser General Public", "json-c"}) {
    CHECK_HAS(notices, part);
  }
}

TEST_CASE("--user runs where the container is that user already, and keeps the groups that were added") {
  SKIP_UNLESS(is_real_root(), needs_root);
  for (const std::string user : {"app", "1000:1000"}) {
    CHECK(output_of("setpriv --reuid 1000 --regid 1000 --groups 2000 podinit --user " + user + " id -G", accounts()) ==
          "1000 2000\n");
  }
}

TEST_CASE("--user takes 30000 groups, and refuses more than the kernel can hold") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const auto with_groups = [](int count) {
    return accounts() + "seq 100001 " + std::to_string(100000 + count) + " | sed 's/.*/g&:x:&:app/' | tac >group";
  };
  CHECK(output_of("podinit --user app awk '/^Groups/ { print NF - 1 }' /proc/self/status", with_groups(30000)) ==
        "30001\n");
  check_options_refused("--user app", {"65536 groups"}, with_groups(70000));
}
