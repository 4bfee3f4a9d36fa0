#include "workloads/trial.h"

namespace workloads {
namespace {

namespace fs = std::filesystem;

// 127.0.0.1:8080 in the state LISTEN, as /proc/net/tcp has it.
constexpr const char* listening = ":1F90 00000000:0000 0A";

std::string enter(const fs::path& folder) { return "cd " + support::shell_quote(folder) + " && export HOME=$PWD"; }

// Some workloads change to another user, who may have no way into the source tree.
fs::path with_programs(const fs::path& folder) {
  fs::copy(fs::path(std::getenv("TEST_SOURCE")) / "tests/workloads/programs", folder, fs::copy_options::recursive);
  support::must("chmod -R a+rwX " + support::shell_quote(folder));
  return folder;
}

}  // namespace

Trial::Trial(const Workload& workload, const std::string& init, const fs::path& folder)
    : workload_(workload),
      folder_(with_programs(folder)),
      container_(init + " " + workload.command, {}, "ulimit -c 0; " + enter(folder_)) {}

void Trial::await_work_in_flight() {
  if (!workload_.client.empty()) {
    const std::string proc = "/proc/" + std::to_string(container_.pid());
    await("listens", [&] { return support::has(support::read_file(proc + "/net/tcp"), listening); });
    client_.emplace(enter(folder_) + " && exec nsenter --net=" + proc + "/ns/net " + workload_.client);
  }
  await("has work in flight", [&] { return fs::exists(folder_ / "ready"); });
}

void Trial::request_stop() {
  container_.send(workload_.stop_signal);
  requested_ = Clock::now();
  support::write_file(folder_ / "stopping", "");
}

bool Trial::poll() {
  if (ended_) return true;
  static_cast<void>(container_.output());  // so that its pipe never fills
  if (!container_.alive()) {
    ended_ = Clock::now();
  } else if (!killed_ && Clock::now() >= requested_ + grace_period) {
    container_.send(SIGKILL);
    killed_ = true;
  }
  return ended_.has_value();
}

Verdict Trial::verdict() {
  if (client_) client_->finish();
  return {.finished = support::read_file(folder_ / "result") == "done\n",
          .killed = killed_,
          .seconds = std::chrono::duration<double>(ended_.value_or(requested_) - requested_).count(),
          .output = output()};
}

void Trial::await(const std::string& what, const std::function<bool()>& holds) {
  INFO(workload_.name, ", in ", folder_.string(), ":\n", output());  // evaluated on failure
  support::eventually("it " + what, [&] {
    if (!container_.alive()) FAIL("it ended before the stop");
    return holds();
  });
}

std::string Trial::output() { return container_.output() + (client_ ? client_->output() : ""); }

}  // namespace workloads
