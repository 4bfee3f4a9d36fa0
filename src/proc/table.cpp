#include "proc/table.h"

#include <algorithm>
#include <utility>

namespace podinit {
namespace {

// A script starts a job with SIGINT and SIGQUIT ignored and with /dev/null for stdin. Many programs reset the two
// signals, and a shell ignores SIGQUIT of its own accord.
bool is_background(const Process& job, const Process& script) {
  const SignalSet marks = signal_bit(SIGINT) | (job.is_shell() ? 0 : signal_bit(SIGQUIT));
  return (!has_signal(script.ignored, SIGINT) && (job.ignored & marks) != 0) || (job.reads_null && !script.reads_null);
}

// A script starts nothing while it waits for a command, so that is its youngest child, with the rest of its pipeline.
// A job that has only just been forked bears no marks yet, so a fork counts only once both it and the script sleep.
bool is_foreground(const Process& child, const Process& script) {
  const Process& youngest = *script.youngest_child;
  const bool piped = youngest.input != script.input && child.outputs[0] != script.outputs[0];
  const bool may_wait = !script.waits_for_jobs && !(child.forked && (script.busy() || child.busy()));
  return script.is_script() && may_wait && (&child == &youngest || piped) && !is_background(youngest, script) &&
         !is_background(child, script);
}

}  // namespace

void ProcessTable::begin(Presence now) {
  presence = now;
  sight = Sight::none;
  last_pid = 0;
  by_pid.cut_to(0);
  tree.cut_to(0);
}

// A parent's pid is the lower one unless the numbers have come round, so this takes few passes.
void ProcessTable::link() {
  for (bool grew = true; std::exchange(grew, false);) {
    for (Process& process : by_pid) {
      if (process.origin != Origin::unrelated) continue;
      // A scan is no snapshot: a parent's pid may have passed to a younger process by the time it is read.
      Process* parent = find(process.parent_pid);
      process.parent = parent != nullptr && parent->started <= process.started ? parent : nullptr;
      if (process.parent == nullptr && self.is_init()) process.origin = Origin::exec_session;
      if (process.parent_pid == self.pid) process.origin = Origin::descendant;
      if (process.parent != nullptr) process.origin = parent->origin;
      if (process.origin == Origin::unrelated) continue;
      grew = tree.push(&process);
      if (process.parent == nullptr) continue;
      const Process*& youngest = parent->youngest_child;
      if (youngest == nullptr || youngest->is_older_than(process)) youngest = &process;
    }
  }
}

void ProcessTable::finish(Sight seen) {
  sight = seen;
  for (Process* process : tree) {
    process->foreground = process->parent != nullptr && is_foreground(*process, *process->parent);
  }
}

Process* ProcessTable::find(Pid pid) const {
  Process* found = std::partition_point(by_pid.begin(), by_pid.end(), [&](auto& one) { return one.pid < pid; });
  return found != by_pid.end() && found->pid == pid ? found : nullptr;
}

}  // namespace podinit
