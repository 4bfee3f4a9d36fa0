#include "workloads/trial.h"

#include <algorithm>

namespace workloads {
namespace {

namespace fs = std::filesystem;

// 127.0.0.1:8080 in the state LISTEN, as /proc/net/tcp has it.
constexpr const char* listening = ":1F90 00000000:0000 0A";

// Without CAP_SYS_PTRACE, root cannot see the open files of another user's process.
constexpr const char* docker_capabilities =
    "-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+setpcap,+net_bind_service,+net_raw,+sys_chroot,"
    "+mknod,+audit_write,+setfcap";

std::string enter(const fs::path& folder) { return "cd " + support::shell_quote(folder); }

// The environment is emptied of podinit's variables. Shared memory that a killed server leaves goes with the container.
support::Container as_docker_runs(const std::string& command, const fs::path& folder) {
  return support::Container(std::string("unshare --ipc setpriv --bounding-set ") + docker_capabilities +
                                R"( env -i PATH="$PATH" HOME="$PWD" )" + command + " </dev/null",
                            {}, "set -e; ulimit -c 0; mount -nt tmpfs shm /dev/shm; " + enter(folder));
}

// Some workloads change to another user, who may have no way into the source tree.
fs::path with_programs(const fs::path& folder) {
  fs::copy(fs::path(std::getenv("TEST_SOURCE")) / "tests/workloads/programs", folder, fs::copy_options::recursive);
  support::must(enter(folder) + " && mkfifo cue && chmod -R a+rwX .");
  return folder;
}

}  // namespace

Trial::Trial(const Workload& workload, const std::string& init, const fs::path& folder)
    : workload_(workload),
      folder_(with_programs(folder)),
      stops_itself_(init.starts_with(testing_init())),
      cue_(folder_ / "cue"),
      container_(as_docker_runs(init + " " + workload.command, folder_)) {}

std::string Trial::testing_init() {
  return "podinit --test-stop \"exec:sh -c 'read line <cue'\" --test-limit " + std::to_string(grace_period.count());
}

Trial::Stage Trial::advance() {
  static_cast<void>(container_.output());  // so that its pipe never fills
  switch (stage_) {
    case Stage::starting: advance_start(); break;
    case Stage::stopping: advance_stop(); break;
    case Stage::ended: break;
  }
  return stage_;
}

void Trial::advance_start() {
  INFO(workload_.name, ", in ", folder_.string(), ":\n", output());  // evaluated on failure
  if (!container_.alive()) FAIL("it ended before the stop");
  if (Clock::now() > since_ + std::chrono::seconds(support::patience_seconds)) FAIL("it never had work in flight");
  if (!workload_.client.empty() && !client_ && support::has(support::read_file(proc() / "net/tcp"), listening)) {
    client_.emplace(enter(folder_) + " && exec nsenter --net=" + (proc() / "ns/net").string() + " " + workload_.client);
  }
  if (!work_is_in_flight()) return;
  // Several lines, since an attempt that has had its time may take one with it.
  stops_itself_ ? void(cue_ << "\n\n\n" << std::flush) : container_.send(workload_.stop_signal);
  stage_ = Stage::stopping;
  since_ = Clock::now();
  support::write_file(folder_ / "stopping", "");
}

void Trial::advance_stop() {
  if (!container_.alive()) {
    stage_ = Stage::ended;
    verdict_.status = container_.finish();
    verdict_.seconds = std::chrono::duration<double>(Clock::now() - since_).count();
  } else if (!verdict_.killed && Clock::now() >= since_ + (stops_itself_ ? 3 : 1) * grace_period) {
    container_.send(SIGKILL);
    verdict_.killed = true;
  }
}

bool Trial::work_is_in_flight() const {
  if (workload_.ready_process.empty()) return fs::exists(folder_ / "ready");
  // Until the container has mounted its own /proc, this one is the machine's.
  const fs::path inside = proc() / "root/proc";
  std::error_code unreadable;
  if (!fs::equivalent(inside / "1/ns/pid", proc() / "ns/pid", unreadable)) return false;
  return std::any_of(fs::directory_iterator(inside), fs::directory_iterator(), [&](const fs::path& process) {
    return support::read_file(process / "comm") == workload_.ready_process + "\n";
  });
}

Verdict Trial::verdict() {
  if (client_) client_->finish();
  verdict_.output = output();
  if (workload_.inspect.empty()) {
    verdict_.finished = support::read_file(folder_ / "result") == "done\n";
  } else {
    support::Container inspection = as_docker_runs(workload_.inspect, folder_);
    verdict_.finished = inspection.finish() == 0;
    verdict_.output += inspection.output();
  }
  return verdict_;
}

fs::path Trial::proc() const { return "/proc/" + std::to_string(container_.pid()); }

std::string Trial::output() { return container_.output() + (client_ ? client_->output() : ""); }

}  // namespace workloads
