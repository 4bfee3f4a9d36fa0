// The release binary under load and want. TEST_LONG asks for the long forms.
#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <random>
#include <thread>
#include <utility>

#include "support/container.h"

using namespace support;

namespace {

int scaled(int quick, int thorough) { return std::getenv("TEST_LONG") != nullptr ? thorough : quick; }

// A limit on the number of processes, in a cgroup of the test's own.
class ProcessLimit {
 public:
  explicit ProcessLimit(int most) {
    const std::string name = "/podinit-stress-" + std::to_string(getpid());
    for (const char* parent : {"/sys/fs/cgroup/pids", "/sys/fs/cgroup"}) {
      std::error_code refused;
      if (exists() || !std::filesystem::create_directory(parent + name, refused)) continue;
      folder_ = parent + name;
      if (!std::filesystem::exists(folder_ + "/pids.max")) rmdir(std::exchange(folder_, "").c_str());
    }
    if (exists()) must("echo " + std::to_string(most) + " >" + folder_ + "/pids.max");
  }
  ProcessLimit(const ProcessLimit&) = delete;
  ProcessLimit& operator=(const ProcessLimit&) = delete;
  ~ProcessLimit() { rmdir(folder_.c_str()); }

  [[nodiscard]] bool exists() const { return !folder_.empty(); }
  [[nodiscard]] std::string join() const { return "echo 0 >" + folder_ + "/cgroup.procs || exit"; }
  void await_full() const {
    eventually("a fork is refused", [&] { return read_file(folder_ + "/pids.events") != "max 0\n"; });
  }

 private:
  std::string folder_;
};

constexpr const char* needs_pids_cgroup = "it needs a pids cgroup of its own";

void stop_early(const std::string& command, bool terminal, std::minstd_rand& random) {
  Container container(command, {.terminal = terminal});
  const std::string status = "/proc/" + std::to_string(container.pid()) + "/status";
  // While podinit waits for them, its signals show as unblocked. By then it has a child.
  for (std::string text; !has(text, "Name:\tpodinit") || (has(text, "SigBlk:\t0000") && !has(text, "State:\tS"));) {
    REQUIRE(container.alive());
    text = read_file(status);
  }
  std::this_thread::sleep_for(std::chrono::microseconds(random() % (random() % 2 == 0 ? 300 : 3000)));
  const int ended = container.stop();
  REQUIRE_MESSAGE((ended == 143 || (terminal && ended == 129)), ended, " ", container.output());
}

}  // namespace

TEST_CASE("a stop at any early moment ends the container, with and without a terminal") {
  std::minstd_rand random(1);
  for (int start = 0; start < scaled(200, 10000); ++start) {
    stop_early("podinit -- sh -c 'while true; do exec sleep 100; done'", false, random);
    stop_early("podinit -- sh -c 'while true; do exec sleep 100; done'", true, random);
  }
}

TEST_CASE("every one of a flood of orphans is reaped") {
  Container container("podinit -- sh -c 'actor orphans flood " + std::to_string(scaled(5000, 100000)) +
                      " && exec sleep 1000'");
  // In steps, as the whole flood may take longer than one wait allows.
  while (container.count("flood ready") == 0 && container.alive()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  container.await_success("! grep -qs '^State:.Z' /proc/[0-9]*/status");
  CHECK(container.stop() == 143);
}

TEST_CASE("a storm of other signals hides no stop request") {
  Container container("podinit -- sh -c 'trap \"\" HUP USR1 USR2; echo ready; exec sleep 1000'");
  container.await("ready");
  Child storm = container.enter("echo storm; while kill -HUP 1 && kill -USR1 1; do :; done");
  storm.await("storm");
  for (int sent = 0; sent < scaled(20000, 2000000); ++sent) kill(container.pid(), SIGUSR2);
  CHECK(container.stop() == 143);
}

TEST_CASE("a stop during a fork storm ends it") {
  const ProcessLimit limit(200);
  SKIP_UNLESS(limit.exists(), needs_pids_cgroup);
  for (const std::string role : {"", "env --ignore-signal=TERM "}) {
    Container container("podinit -q --drain 200ms -- sh -c '" + role + "actor storm storm & wait'", {}, limit.join());
    container.await("storm ready");
    limit.await_full();
    CHECK(container.stop() == 143);
  }
}

TEST_CASE("with a full process table, a launch is refused with the mend") {
  const ProcessLimit none_free(1);
  SKIP_UNLESS(none_free.exists(), needs_pids_cgroup);
  const Outcome refused = run_as_init("podinit true", none_free.join());
  CHECK(refused.status == 125);
  CHECK_HAS(refused.output, "raise the limit on processes");
}

TEST_CASE("with no free descriptor, everyone is still signalled and waited for") {
  Container container("podinit --control -- sh -c 'setsid -f actor app daemon; actor app job; :'");
  container.await("ready", 2);
  container.await_idle();
  const rlimit none{0, 0};
  REQUIRE(prlimit(container.pid(), RLIMIT_NOFILE, &none, nullptr) == 0);
  CHECK(container.stop() == 143);
  CHECK(container.count("got 15.") == 2);
  CHECK(container.count("saved") == 2);
}

TEST_CASE("under a filter that refuses the newer system calls, podinit still lets go, answers and drains") {
  for (const std::string code : {"ENOSYS", "EPERM"}) {
    std::string outer = "podinit";
    for (const char* call : {"close_range", "clone3", "pidfd_open", "pidfd_send_signal", "getrandom", "statx",
                             "faccessat2", "openat2", "memfd_create", "rseq"}) {
      outer += std::string(" --seccomp-deny ") + call + ":" + (std::string(call) == "faccessat2" ? "ENOSYS" : code);
    }
    Container container(outer + " -- podinit --control -- sh -c 'actor app job; :' 7</dev/null");
    container.await("job ready");
    container.await_success("test ! -e /proc/$(pgrep -P 1)/fd/7");
    CHECK(container.exec("podinit ctl ready").status == 0);
    CHECK(container.stop() == 143);
    CHECK(container.count("job saved") == 1);
  }
}
