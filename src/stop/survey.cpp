#include "stop/survey.h"

#include <algorithm>

namespace podinit {
namespace {

Role role_of(const Process& process, const Stop& stop, bool adopts_orphans) {
  if (stop.in_group(process)) return Role::work;
  if (process.role != Role::unassigned) return process.role;
  if (stop.work_is == Work::descendants && process.origin == Origin::descendant) return Role::work;
  if (process.pid <= 0) return Role::bystander;
  if (process.parent != nullptr) return process.parent->role;
  if (process.parent_pid != 0) return adopts_orphans ? Role::work : Role::bystander;
  return stop.work_is == Work::exec_sessions && !stop.saving ? Role::work : Role::bystander;
}

bool is_born_after_request(const Process& process, const Stop& stop) {
  const Side& side = stop.side_of(process);
  const Process* parent = process.parent;
  // A side's first signals go out after this survey.
  if (!stop.saving || stop.now <= side.begins_at || process.pid <= 0) return false;
  // The first scan may have left it out. An older gVisor gives every start time as 0.
  if (process.started != 0 && process.started + start_time_step <= side.begins_at) return false;
  if (parent == nullptr) return process.parent_pid != 0;
  if (parent->is_new || parent->born_after_request) return parent->born_after_request;
  // A script with no trap does no work of stopping.
  return parent->stop != StopState::untouched || parent->shell != Shell::script ||
         has_signal(parent->handled_before | parent->ignored_before, side.signal);
}

void meet(Process& process, const Stop& stop) {
  const Process* parent = process.parent;
  process.surveyed = true;
  process.born_after_request = is_born_after_request(process, stop);
  // What is born --drain after the last cause for it has gone would otherwise keep the container for good.
  const Side& side = stop.side_of(process);
  const Micros cause_gone_at = process.born_after_request ? side.originals_gone_at : side.begins_at;
  const bool too_late = process.started > after(cause_gone_at, stop.config->drain);
  process.bounded = parent == nullptr ? too_late : parent->bounded;
  if (process.born_after_request) {
    process.bounded = process.bounded || too_late || (parent != nullptr && ignores(*parent, SIGTERM));
  }
  process.main_group = parent == nullptr;
}

}  // namespace

void survey_again(Process& process, const Stop& stop) {
  const bool owed_term = process.stop == StopState::deferred && process.sent != 0;
  const int signal = owed_term ? SIGTERM : stop.side_of(process).signal;
  const Process* parent = process.parent;
  if (process.orphan() || (parent != nullptr && parent->role != process.role && parent->pid > 0)) {
    process.orphaned_at = std::min(process.orphaned_at, stop.now);
  }
  if (parent != nullptr) process.job_of = parent->interactive() ? parent->pid : parent->job_of;
  const bool had_handler = has_signal(process.handled_before, signal);
  if (process.killpg_sent != 0 && process.killpg_sent != process.group && !had_handler) {
    static_cast<StopRecord&>(process) = {.orphaned_at = process.orphaned_at,
                                         .surveyed = true};  // it left the group just before the signal
  }
  if ((owed_term || (process.stop == StopState::untouched && process.sent == 0)) && stop.saving && had_handler &&
      !has_signal(process.caught, signal) && !process.executed && !process.interactive()) {
    // Its handler has gone, so its parent has passed the signal on. A second one would kill it.
    process.stop = StopState::signalled;
    process.sent = 0;
    process.sent_at = stop.now;
  } else if (process.sent == 0 ? process.stop != StopState::signalled
                               : process.executed && process.stop == StopState::deferred) {
    process.handled_before = is_forking(process, stop.now) ? 0 : process.caught;
    process.ignored_before = process.ignored;
    // unshare(1) blocks the signal, and only waits for its child.
    const Process* child = process.first_child;
    if (child != nullptr && child->inner_init && process.may_sigwait) {
      process.ignored_before |= child->ignored & ~process.caught;
    }
  } else if (process.stop == StopState::signalled && process.sent != 0 &&
             !has_signal(process.handled_before, process.sent)) {
    process.ignored_before |= process.ignored;  // since just before the signal, which would otherwise have ended it
    if (process.sent == signal && signal != SIGTERM && has_signal(process.ignored, signal)) {
      process.stop = StopState::deferred;
    }
  }
}

void survey_processes(ProcessTable& table, Stop& stop, bool adopts_orphans) {
  bool work_has_originals = false;
  bool bystanders_have_originals = false;
  table.for_each_parents_first([&](Process& process) {
    process.role = role_of(process, stop, adopts_orphans);
    if (!process.surveyed) meet(process, stop);
    survey_again(process, stop);
    if (process.role == Role::work && stop.work_is == Work::command) {
      process.main_group = stop.in_group(process);
    } else if (process.parent != nullptr) {
      process.main_group = process.parent->main_group && process.group == process.parent->group && process.pid > 0;
    }
    if (process.born_after_request || ignores(process, SIGTERM)) return;
    (process.role == Role::work ? work_has_originals : bystanders_have_originals) = true;
  });
  const auto note = [&](Side& side, bool has_originals) {
    if (!has_originals && stop.now >= side.begins_at) {
      side.originals_gone_at = std::min(side.originals_gone_at, stop.now);
    }
  };
  note(stop.work, work_has_originals);
  note(stop.bystanders, bystanders_have_originals);
}

void survey_jobs(ProcessTable& table, const Stop& stop, bool has_deadline) {
  for (const Process& job : table.processes()) {
    const bool stuck = job.suspended() && job.resumed;  // as a job that reads the terminal from the background is
    if (!has_signal(job.handled_before, SIGTERM) || ignores(job, SIGTERM) || job.born_after_request || stuck) continue;
    const Micros limit = has_deadline || has_no_deadline(job, stop) ? never : stop.config->drain;
    for (Process* above : {job.parent, job.job_of != 0 ? table.find(job.job_of) : nullptr}) {
      for (; above != nullptr && above->jobs_limit < limit; above = above->parent) above->jobs_limit = limit;
    }
  }
  for (Process& process : table.processes()) {
    // A wrapper below the leader counts too, since the leader goes on, and ends, as soon as that has.
    const bool holds_terminal = process.has_terminal && process.group == process.session && process.session != 0 &&
                                !has_signal(process.handled_before | process.ignored_before, SIGTERM);
    process.waits_for_jobs = (process.interactive() || holds_terminal) && process.jobs_limit > 0 &&
                             stop.now < after(process.sent_at, process.jobs_limit);
  }
}

}  // namespace podinit
