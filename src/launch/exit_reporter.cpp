#include "launch/exit_reporter.h"

#include <cerrno>

#include "base/status.h"
#include "launch/cgroup.h"
#include "launch/diagnosis.h"
#include "launch/libraries.h"
#include "os/file.h"

namespace podinit {
namespace {

constexpr std::size_t longest_cause = 900;

std::optional<std::uint64_t> read_oom_kills(const char* path) {
  std::array<char, 256> counters;
  return parse_oom_kills(read_file(path, counters).value_or(""));
}

// Under cgroup v2, a runtime mounts the container's own group at the top. A host's root group has no such file.
std::optional<std::uint64_t> count_in_container() { return read_oom_kills("/sys/fs/cgroup/memory.events"); }

[[gnu::noinline]] std::uint64_t count_oom_kills() {
  if (const auto count = count_in_container()) return *count;
  std::array<char, 4096> cgroups;
  const auto counter = find_oom_counter(read_file("/proc/self/cgroup", cgroups).value_or(""));
  if (!counter) return 0;
  for (const Str group : {counter->group, Str()}) {
    const FixedText<1024> path("{}{}/{}", {counter->mount, group, counter->file});
    if (const auto count = read_oom_kills(path.c_str())) return *count;
  }
  return 0;
}

Str filter_name(const Launch& launch) {
  return launch.confinement.profile.empty() ? "the seccomp filter" : launch.confinement.profile;
}

void report(const Launch& launch, Str cause, Log& log) {
  log.failure(Log::Level::error, "cannot run {}: {}", {program_name(launch.arguments), cause});
}

}  // namespace

Str program_name(char* const* command) { return command != nullptr ? program_word(command[0]) : "podinit"; }

void report_failed_launch(const Launch& launch, Error error, Log& log) {
  FixedText<longest_cause> cause;
  if (!is_exec_failure(error) || !diagnose_launch(launch.arguments[0], launch.environment, cause)) {
    cause.format("{}: {e}", {error.operation, error.code});
    if (is_exec_failure(error) && !launch.confinement.filter.empty()) {
      cause.format("; allow execve in {}", {filter_name(launch)});
    }
    if (error.code == ENOEXEC) cause.add("; the file is damaged or is not a program: copy or build it again");
    if (error.code == EAGAIN) cause.add("; raise the limit on processes");
  }
  report(launch, cause.view(), log);
}

// Finding the group costs a sixth of a start. PID 1 is spared that: its group is as new as the container.
void ExitReporter::before_launch(bool is_init) {
  const bool is_new = is_init && !std::exchange(has_launched_, true);
  oom_kills_ = is_new ? count_in_container().value_or(0) : count_oom_kills();
}

void ExitReporter::examine(const Launch& launch, const ChildChange& end, bool expected) {
  const Str name = program_name(launch.arguments);
  FixedText<longest_cause> cause;
  const bool may_have_failed = !confirmed_ && (end.status == status::cannot_execute || end.status == status::not_found);
  if ((may_have_failed && diagnose_launch(launch.arguments[0], launch.environment, cause)) ||
      (end.signal == 0 && diagnose_script(launch.arguments[0], launch.environment, end.status, cause)) ||
      (end.status == status::not_found && !expected && diagnose_libraries(launch, cause))) {
    return report(launch, cause.view(), log_);
  }
  if (expected) return;
  // By the status, not the signal: a wrapper script passes its child's death on that way.
  const bool out_of_memory = count_oom_kills() > oom_kills_;
  if (end.status == status::of_signal(SIGKILL) && out_of_memory) {
    log_.failure(Log::Level::error, "{} ran out of memory: OOM kill (SIGKILL); raise the container's memory limit",
                 {name});
  } else if (end.signal == SIGSYS) {
    log_.failure(Log::Level::error,
                 "{} was killed by seccomp (SIGSYS): it made a forbidden system call; allow that in {}",
                 {name, filter_name(launch)});
  } else if (out_of_memory) {
    log_.failure(Log::Level::error,
                 "{} failed with status {} after another process ran out of memory: OOM kill; raise the container's "
                 "memory limit",
                 {name, end.status});
  } else if (end.signal != 0) {
    log_.warning("{} was killed by {s}, which podinit did not send", {name, end.signal});
  }
}

}  // namespace podinit
