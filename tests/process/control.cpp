// The control socket: when it exists, whom it serves, and what a bad peer can do.
#include <sys/syscall.h>

#include <algorithm>

#include "process/hold.h"

using namespace support;

namespace {

std::string socket_name(const Container& container) {
  const std::string table = read_file("/proc/" + std::to_string(container.pid()) + "/net/unix");
  const std::size_t name = table.find('@') + 1;
  REQUIRE(name != 0);
  return table.substr(name, table.find('\n', name) - name);
}

// Another container of the same pod. It has mounts of its own, and the pod's network.
class Sibling : public Child {
 public:
  Sibling(const Container& pod, bool shares_pids, const std::string& command)
      : Child("exec nsenter -t " + std::to_string(pod.pid()) + (shares_pids ? " -n -p -F" : " -n") +
              " unshare --mount-proc --kill-child " + (shares_pids ? "" : "-p ") + command) {}

  [[nodiscard]] Outcome exec(const std::string& command) const {
    const std::string own = std::to_string(pid());
    return run("nsenter -t " + own + " -m -n --pid=/proc/" + own + "/ns/pid_for_children " + command);
  }
};

Container start_failed_as(const std::string& user, const Setup& setup = {}) {
  Container container(user + "podinit --hold failure " + mendable, setup);
  container.await(held);
  return container;
}

}  // namespace

TEST_SUITE_BEGIN("control");

TEST_CASE("with no hold option there is no socket, and ctl exits 125") {
  const Container container = start("--hold-timeout 1m actor listen app");
  CHECK_LACKS(descriptors_of(container.pid()), "socket:");
  for (const char* verb : {"status", "ready", "live", "shell -- true"}) {
    const Outcome outcome = ctl(container, verb);
    CHECK(outcome.status == 125);
    CHECK_HAS(outcome.output, "--control");
  }
}

TEST_CASE("each hold option opens the socket, which the command does not inherit") {
  for (const std::string option : {"--hold failure", "--hold-file missing", "--control"}) {
    const Container container = start(option + " actor listen app");
    CHECK(state_of(container) == "running");
    CHECK_LACKS(descriptors_of(await_process(container, "actor")), "socket:");
  }
}

TEST_CASE("ctl needs no passwd entry, capability or writable disk") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const std::string user = "setpriv --reuid 54321 --regid 0 --clear-groups --bounding-set -all --no-new-privs ";
  Container container(user + "podinit --hold failure false", {}, "mount -o remount,bind,ro /");
  container.await(held);
  CHECK(container.exec(user + "podinit ctl shell -- id -u").output == "54321\n");
  CHECK(container.exec(user + "podinit ctl exit 0").status == 0);
  CHECK(container.finish() == 0);
}

TEST_CASE("another user is not served, with ctl or without") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container = start_failed();
  for (const std::string verb : {"status", "shell -- env", "retry", "exit 0"}) {
    const Outcome outcome = container.exec(as_nobody + ("podinit ctl " + verb));
    CHECK(outcome.status == 125);
    CHECK_HAS(outcome.output, "permission denied");
    CHECK(container.exec("echo " + verb + " | " + as_nobody + "peer send " + socket_name(container)).output == "-");
  }
  CHECK(container.stop() == 3);
  CHECK(container.count("attempt") == 1);
}

TEST_CASE("root's shell has the command's user, groups and capabilities") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const std::string user = "setpriv --reuid 54321 --regid 54322 --groups 7,8 --bounding-set -net_raw --no-new-privs ";
  const std::string report = "grep -E '^(Uid|Gid|Groups|Cap|NoNew)' /proc/self/status";
  const Container container = start_failed_as(user);
  CHECK(ctl(container, "shell -- " + report).output == must(user + report));
}

TEST_CASE("a shell for another user than its caller gets a terminal of its own") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_failed_as(as_nobody);
  const std::string session = "tty >outer; stty -g >before; podinit ctl shell; s=$?; stty -g >after; exit $s";
  Child shell = container.enter(session, on_terminal);
  shell.await("$ ");
  shell.type("tty >inner; readlink /proc/$$/fd/* >open; stty size; sleep 100\n");
  shell.await("40 200");
  await_process(container, "sleep 100");
  shell.type("\003");
  await_gone(container, "sleep 100");
  shell.type("exit 7\n");
  CHECK(shell.finish() == 7);
  CHECK_HAS(read_file("inner"), "/dev/pts/");
  CHECK_LACKS(read_file("open"), read_file("outer"));
  CHECK(read_file("before") == read_file("after"));
}

TEST_CASE("a shell on a terminal of its own does not hold up a stop") {
  SKIP_UNLESS(is_real_root(), needs_root);
  Container container = start_failed_as(as_nobody + std::string("env PODINIT_DRAIN=never "));
  Child shell = container.enter("exec podinit ctl shell", on_terminal);
  shell.await("$ ");
  shell.type("sleep 100\n");
  await_process(container, "sleep 100");
  CHECK(container.stop() == 3);
}

TEST_CASE("garbage, an oversized message and half a request change nothing and run nothing") {
  Container container = start_failed();
  const std::string send = " | peer send " + socket_name(container);
  REQUIRE(has(container.exec("echo status" + send).output, "held"));
  for (const std::string source :
       {"true", "echo", "printf 'exit 1'", "printf 'exit 0\\0\\n'", "printf '\\377%%s%%n{}\\n'", "echo exit 256",
        "head -c 1000000 /dev/zero", "cat $TEST_TOOLS/peer", "printf 'exit %0100000d\\n' 1", "echo shell touch ran",
        "echo shell -- touch ran", "echo live -- touch ran", "echo retry touch ran"}) {
    CAPTURE(source);
    CHECK(container.exec(source + send).status == 0);
    CHECK(state_of(container) == "held");
  }
  CHECK(container.exec("[ -e ran ]").status == 1);
  CHECK(container.stop() == 3);
  CHECK(container.count("attempt") == 1);
}

TEST_CASE("clients that say nothing, stop halfway or never read delay neither ctl nor a stop") {
  for (const std::string text : {"", "exit 0", "shell\n"}) {
    CAPTURE(text);
    // So that the reply to "shell" is more than a socket takes.
    const std::string large = "for v in A B C D E; do export $v=$(printf %0100000d 0); done";
    Container container = start_held("--hold failure false", {}, large);
    const std::string stall = "exec peer stall " + socket_name(container) + " " + shell_quote(text);
    Child killed = container.enter(stall);
    killed.await("ready");
    CHECK(state_of(container) == "held");
    kill(await_process(container, "peer stall"), SIGKILL);
    killed.finish();
    Child staying = container.enter(stall);
    staying.await("ready");
    CHECK(state_of(container) == "held");
    if (text.empty()) CHECK(wake_ups(container.pid()) == 0);
    CHECK(container.stop() == 1);
  }
}

TEST_CASE("a flood of clients delays neither ctl nor a stop, and leaks nothing") {
  Container container = start("--control actor app app 0");
  Child flood = container.enter("exec peer flood " + socket_name(container) + " 'status\n'");
  flood.await("ready");
  for (int round = 0; round < 10; ++round) {
    const Outcome outcome = ctl(container, "ready");
    CHECK_MESSAGE(outcome.status == 0, outcome.output);
  }
  const pid_t flooder = await_process(container, "peer flood");
  kill(flooder, SIGSTOP);
  await_state(flooder, 'T');
  eventually("the clients are let go", [&] { return occurrences(descriptors_of(container.pid()), "socket:") <= 3; });
  kill(flooder, SIGCONT);
  CHECK(container.stop() == 0);
}

// One that only polled would find each free place taken, for as long as podinit is slower than the flood.
TEST_CASE("ctl waits in line where a flood keeps the queue full") {
  Container container = start("--control actor app app 0");
  Child flood = container.enter("exec peer flood " + socket_name(container) + " 'status\n'");
  flood.await("ready");
  container.send(SIGSTOP);
  await_state(container.pid(), 'T');
  const auto is_in_line = [](pid_t pid) {
    return read_file("/proc/" + std::to_string(pid) + "/syscall").starts_with(std::to_string(SYS_connect) + " ");
  };
  const auto in_line = [&] { return std::ranges::count_if(find_processes(container, ""), is_in_line); };
  eventually("the flood waits in line", [&] { return in_line() == 1; });
  Child caller = container.enter("exec podinit ctl ready");
  eventually("ctl waits in line too", [&] { return in_line() == 2; });
  container.send(SIGCONT);
  CHECK(caller.finish() == 0);
}

TEST_CASE("300 callers at once are all served") {
  const Container container = start("--control actor app app 0");
  // Each waits to read the FIFO, so that all start in one instant.
  const Outcome outcome = container.exec(
      "mkfifo gate; exec 3<>gate; : >waiting; for i in $(seq 300); do { echo >>waiting; read -r go <&3; exec podinit "
      "ctl status >$i; } & done; "
      "until [ $(wc -l <waiting) = 300 ]; do sleep 0.01; done; cat waiting >&3; wait; head -qn 1 $(seq 300)");
  CHECK_MESSAGE(occurrences(outcome.output, "state:      running\n") == 300, outcome.output);
}

TEST_CASE("in a user namespace, a caller with no id there is not taken for a podinit that runs as 65534") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const auto as_user = [](const std::string& id) {
    return "setpriv --reuid " + id + " --regid " + id + " --clear-groups ";
  };
  const Container container = start_failed_as(as_user("54321") + "unshare --map-user=65534 --map-group=65534 ");
  CHECK(container.exec(as_user("54321") + "podinit ctl status").status == 0);
  const Outcome stranger = container.exec(as_user("54322") + "podinit ctl exit 0");
  CHECK(stranger.status == 125);
  CHECK_HAS(stranger.output, "permission denied");
}

TEST_CASE("with two podinits in a pod, each ctl reaches its own") {
  for (const bool shares_pids : {false, true}) {
    CAPTURE(shares_pids);
    Container first = start_held("--hold before echo first");
    Sibling second(first, shares_pids, "podinit --hold before echo second");
    second.await(held);
    CHECK_HAS(ctl(first, "status").output, "echo first");
    CHECK_HAS(second.exec("podinit ctl status").output, "echo second");
    CHECK(second.exec("podinit ctl exit 5").status == 0);
    CHECK(second.finish() == 5);
    CHECK(state_of(first) == "held");
  }
}

TEST_CASE("a sibling with no podinit of its own cannot use its neighbour's") {
  for (const bool shares_pids : {false, true}) {
    CAPTURE(shares_pids);
    Container container = start_failed();
    Sibling sibling(container, shares_pids, "actor listen sibling");
    sibling.await("ready");
    CHECK(sibling.exec("podinit ctl exit 0").status == 125);
    CHECK(sibling.exec(sh("echo exit 0 | peer send " + socket_name(container))).output == "-");
    CHECK(ctl(container, "exit 3").status == 0);
    CHECK(container.finish() == 3);
  }
}

TEST_CASE("a sibling that takes a socket's name first can neither block nor impersonate podinit") {
  const std::string earlier_name = socket_name(start_failed());
  for (const bool shares_pids : {false, true}) {
    CAPTURE(shares_pids);
    Container container(std::string("podinit --hold failure ") + mendable, {}, "echo ready; read line");
    container.await("ready");
    Sibling same_name(container, shares_pids, "peer squat " + earlier_name);
    Sibling own_name(container, shares_pids, sh("exec peer squat podinit/$$/1"));
    same_name.await("ready");
    own_name.await("ready");
    CHECK(ctl(container, "status").status == 125);
    container.type("\n");
    container.await(held);
    CHECK(state_of(container) == "held");
    CHECK(same_name.output() + own_name.output() == "ready\nready\n");
  }
}

TEST_CASE("a process of another user in the container cannot answer in podinit's place") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Container container = start_failed();
  Child squatter = container.enter(std::string("exec ") + as_nobody + "peer squat podinit/$$/1");
  squatter.await("ready");
  CHECK(state_of(container) == "held");
  CHECK(ctl(container, "ready").status == 1);
}

TEST_CASE("under a podinit with no socket, ctl reaches the inner one") {
  Container container = start_held(std::string("podinit --hold failure ") + mendable);
  CHECK(ctl(container, "exit 5").status == 0);
  CHECK(container.finish() == 5);
}
