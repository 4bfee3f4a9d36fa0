// Deaths by signal, the termination message, and the log.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "process/hold.h"
#include "process/outcomes.h"

using namespace support;

namespace {

namespace fs = std::filesystem;

// A cgroup with 32 MiB of memory and no swap, as near to the test's own as the cgroup version allows.
class SmallCgroup {
 public:
  SmallCgroup() {
    const std::string v1 = own_path("[^:]*memory[^:]*");
    fs::path parent = v1.empty() ? "/sys/fs/cgroup" + own_path("") : "/sys/fs/cgroup/memory" + v1;
    while (v1.empty() && parent != "/sys/fs" && !has(read_file(parent / "cgroup.subtree_control"), "memory")) {
      parent = parent.parent_path();
    }
    folder_ = parent / ("podinit-test." + std::to_string(getpid()));
    std::error_code refused;
    usable_ = fs::create_directory(folder_, refused) && set(v1.empty() ? "memory.max" : "memory.limit_in_bytes", "32M");
    if (v1.empty()) set("memory.swap.max", "0");
    if (!v1.empty()) set("memory.swappiness", "0");
  }
  SmallCgroup(const SmallCgroup&) = delete;
  SmallCgroup& operator=(const SmallCgroup&) = delete;
  ~SmallCgroup() { rmdir(folder_.c_str()); }

  [[nodiscard]] bool usable() const { return usable_; }
  // Shell code.
  [[nodiscard]] std::string join() const { return "echo 0 >" + (folder_ / "cgroup.procs").string() + " || exit 99"; }

 private:
  static std::string own_path(const std::string& controllers) {
    return must("sed -n 's/^[0-9]*:" + controllers + "://p' /proc/self/cgroup | tr -d '\\n'");
  }
  bool set(const char* file, const char* value) { return (std::ofstream(folder_ / file) << value).flush().good(); }

  fs::path folder_;
  bool usable_ = false;
};

constexpr const char* needs_cgroup = "it needs a memory cgroup of its own";
constexpr const char* glutton = "dd if=/dev/zero of=/dev/null bs=256M count=1";

std::string message_after(const std::string& arguments, int status, const std::string& first = "") {
  write_file("message", "");
  const Outcome outcome = run_as_init("podinit --termination-log message " + arguments, first);
  CHECK_MESSAGE(outcome.status == status, arguments, "\n", outcome.output);
  return read_file("message");
}

void check_message(const std::string& message, const std::string& part) {
  CHECK_HAS(message, part);
  CHECK(message.size() <= 1024);
  CHECK_MESSAGE(message.find('\n') == message.size() - 1, message);
}

}  // namespace

TEST_SUITE_BEGIN("reporting");

TEST_CASE("a death by a signal that podinit did not forward is named") {
  for (const std::string name : {"SEGV", "ABRT", "KILL", "TERM"}) {
    const Outcome outcome = run_as_init("podinit " + sh("kill -" + name + " $$"), "ulimit -c 0");
    CHECK_HAS(outcome.output, "killed by SIG" + name);
    CHECK_LACKS(outcome.output, "OOM");
  }
}

TEST_CASE("a death by a forwarded signal is no news") {
  for (const int signal : {SIGTERM, SIGHUP, SIGUSR1}) {
    Container container = start(sh("echo ready; exec sleep 100"));
    CHECK(container.stop(signal) == 128 + signal);
    CHECK(container.output() == "ready\n");
  }
}

TEST_CASE("an OOM kill is told apart, in the log and the termination message") {
  const SmallCgroup cgroup;
  SKIP_UNLESS(cgroup.usable(), needs_cgroup);
  check_one_line(run_as_init(std::string("podinit ") + glutton, cgroup.join()), 137, {"OOM", "memory limit"});
  check_message(message_after(glutton, 137, cgroup.join()), "OOM");
}

TEST_CASE("in a hold, ctl status gives the cause that the log gave") {
  const SmallCgroup cgroup;
  SKIP_UNLESS(cgroup.usable(), needs_cgroup);
  const Container killed = start_held(std::string("--hold failure ") + glutton, {}, cgroup.join());
  for (const char* verb : {"status", "status --json"}) {
    CHECK_HAS(ctl(killed, verb).output, "ran out of memory: OOM kill");
  }
  CHECK_HAS(ctl(start_held("--hold failure none"), "status").output, "not found on PATH");
}

TEST_CASE("an OOM kill in an earlier run is not blamed for a plain SIGKILL") {
  const SmallCgroup cgroup;
  SKIP_UNLESS(cgroup.usable(), needs_cgroup);
  Container container = start_held(
      "--hold failure " + sh(std::string("[ -e mended ] && kill -KILL $$; exec ") + glutton), {}, cgroup.join());
  open_gate("mended");
  CHECK(ctl(container, "retry").status == 0);
  container.await(held, 2);
  CHECK_HAS(container.output(), "killed by SIGKILL");
  CHECK_MESSAGE(container.count("OOM") == 1, container.output());
  CHECK_LACKS(ctl(container, "status").output, "OOM");
}

TEST_CASE("an OOM kill is told apart on the recorded files of cgroup v2") {
  const std::string events = "low 0\nhigh 0\nmax 35\noom 3\noom_kill ";
  write_file("cgroup", "0::/\n");
  write_file("before", events + "2\noom_group_kill 0\n");
  write_file("after", events + "3\noom_group_kill 0\n");
  const std::string first =
      "mount --bind cgroup /proc/1/cgroup && mount -t tmpfs none /sys/fs/cgroup && "
      "cp before /sys/fs/cgroup/memory.events || exit 99";
  check_one_line(run_as_init("podinit " + sh("cp after /sys/fs/cgroup/memory.events; kill -KILL $$"), first), 137,
                 {"OOM"});
  check_one_line(run_as_init("podinit " + sh("kill -KILL $$"), first), 137, {"killed by SIGKILL"});
}

TEST_CASE("a seccomp kill is told apart, in the log and the termination message") {
  write_file("profile", R"({"defaultAction": "SCMP_ACT_ALLOW",
                            "syscalls": [{"names": ["uname"], "action": "SCMP_ACT_KILL_PROCESS"}]})");
  check_one_line(run_as_init("podinit --seccomp profile uname", "ulimit -c 0"), 128 + SIGSYS, {"seccomp"});
  check_message(message_after("--seccomp profile uname", 128 + SIGSYS, "ulimit -c 0"), "seccomp");
}

TEST_CASE("the termination message tells what the exit status cannot") {
  write_file("app", "#!/bin/sh\r\n", 0755);
  check_message(message_after("--grace soon true", 125), "soon");
  check_message(message_after("--user no-such-user true", 125), "no-such-user");
  check_message(message_after("./app", 127), "CRLF");
  check_message(message_after("-q ./app", 127), "CRLF");
  check_message(message_after("--wait-for 127.0.0.1:81 --wait-timeout 300ms true", 124), "connection refused");
  check_message(message_after("--timeout 50ms sleep 100", 124), "timed out");
  check_message(message_after("--timeout 300ms --grace 50ms " + std::string(ignoring_sleeper), 124), "timed out");
}

TEST_CASE("a forced kill is in the termination message") {
  write_file("message", "");
  Container container = start("--termination-log message --grace 50ms actor listen app");
  CHECK(container.stop() == 137);
  check_message(read_file("message"), "actor");
}

TEST_CASE("a success or an ordinary failure writes no termination message") {
  CHECK(message_after("true", 0) == "");
  CHECK(message_after("false", 1) == "");
  CHECK(message_after(sh("exit 127"), 127) == "");
  CHECK(message_after(sh("kill -SEGV $$"), 139, "ulimit -c 0") == "");
  CHECK(message_after("--wait-for \"exec:sh -c '[ -e again ] || ! touch again'\" false", 1) == "");
}

TEST_CASE("the termination message is one line of at most 1,024 bytes") {
  check_message(message_after("none", 127, "for n in $(seq 200); do PATH=$PATH:/opt/tool$n/bin; done"), "none");
  std::string targets;
  for (int port = 1; port <= 64; ++port) targets += " --wait-for 127.0.0.1:" + std::to_string(port);
  check_message(message_after("--wait-timeout 300ms" + targets, 124), "127.0.0.1:1");
}

TEST_CASE("the default termination log is a mounted file, appended to in place and never created") {
  const std::string dev = "mount -t tmpfs none /dev; ";
  write_file("mounted", "the command's own words\n");
  CHECK(run_as_init("podinit none", dev + "touch /dev/termination-log; mount --bind mounted /dev/termination-log")
            .status == 127);
  CHECK_ORDER(read_file("mounted"), "the command's own words\n", "none");
  CHECK(output_of(sh("podinit none 2>errors; ls /dev"), dev) == "");
}

TEST_CASE("a termination log that cannot be written changes nothing") {
  must("mkfifo pipe");
  for (const std::string path : {"pipe", "/dev/full", "/no/folder/log", "."}) {
    CHECK(run_as_init("podinit --termination-log " + path + " none").status == 127);
  }
}

TEST_CASE("with --log-format json, every line is an object with a level and a message") {
  for (const char* arguments : {"-vv true", "'a\"b\\c\x01\xff'", "--grace soon true", "--user none true",
                                "--wait-for 127.0.0.1:81 --wait-timeout 100ms", "--timeout 50ms sleep 100",
                                "--hold failure --hold-timeout 50ms false", "$(printf '\\1%.0s' $(seq 3000))"}) {
    CAPTURE(std::string(arguments));
    run_as_init(std::string("podinit --log-format json ") + arguments + " 2>log");
    CHECK(must("iconv -f utf-8 log | jq -Rs 'rtrimstr(\"\\n\") | split(\"\\n\") | map(fromjson)"
               " | length > 0 and all(.level > \"\" and .msg > \"\")'") == "true\n");
  }
}

TEST_CASE("a refusal is JSON wherever --log-format is given") {
  CHECK(run_as_init("podinit --grace soon --log-format json true").output.starts_with("{"));
  CHECK(run_as_init("podinit --grace soon true", "export PODINIT_LOG_FORMAT=json").output.starts_with("{"));
}

TEST_CASE("-q leaves only errors") {
  CHECK(run_as_init("podinit -q --wait-for \"exec:sh -c '[ -e again ] || ! touch again'\" true").output == "");
  CHECK_HAS(run_as_init("podinit -q none").output, "none");
}

TEST_CASE("arguments, environment values and the secrets in URLs are never logged") {
  for (const std::string arguments :
       {"none hunter2", "--hold exit --hold-timeout 50ms true hunter2", "--timeout 50ms sh -c 'sleep 9' hunter2",
        "--wait-for http://me:hunter2@127.0.0.1:81/", "--wait-for 'http://127.0.0.1:81/?token=hunter2'",
        "--wait-for 'http://127.0.0.1:81?token=hunter2'", "--wait-for 'http://127.0.0.1:81/#hunter2'",
        "--wait-for http://me:a@hunter2@127.0.0.1:81/", "--wait-for http://me:hunter2/a@127.0.0.1:81/",
        "--wait-for 'exec:false --password hunter2'", "--wait-for 'exec:none hunter2'",
        "--wait-for 'exec:PASSWORD=hunter2 true'", "--wait-for 'exec:true \"hunter2'",
        "--wait-for https://me:hunter2@localhost/", "--wait-for 'https://localhost/?hunter2'",
        "--wait-for postgres://me:hunter2@localhost/db", "--wait-for me:hunter2@localhost:81",
        "--wait-for http://me:hunter2@localhost:99999/", "--wait-fro=http://me:hunter2@localhost/"}) {
    CAPTURE(arguments);
    write_file("message", "");
    const Outcome outcome = run_as_init("podinit -vv --termination-log message --wait-timeout 100ms " + arguments,
                                        "export PASSWORD=hunter2 PODINIT_PASSWORD=hunter2");
    CHECK_HAS(outcome.output, "podinit: ");
    CHECK_LACKS(outcome.output + read_file("message"), "hunter2");
  }
}

TEST_CASE("control characters in a process name are escaped") {
  Container container = start("--grace 50ms " + sh(R"(trap '' TERM; printf 'a\033[2J\nb' >/proc/$$/comm; )"
                                                   "echo ready; read -r line"));
  CHECK(container.stop() == 137);
  CHECK_HAS(container.output(), "[2J");
  CHECK_LACKS(container.output(), "\x1b");
  CHECK_LACKS(container.output(), "\nb");
}

TEST_CASE("a command that fails after a worker's OOM kill is reported, and one that succeeds is not") {
  const SmallCgroup cgroup;
  SKIP_UNLESS(cgroup.usable(), needs_cgroup);
  check_message(message_after(sh(std::string(glutton) + " || exit 1"), 1, cgroup.join()), "ran out of memory");
  CHECK_LACKS(output_of("podinit " + sh(std::string(glutton) + " || exit 0"), cgroup.join()), "podinit");
}
