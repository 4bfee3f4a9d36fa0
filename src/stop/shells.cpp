#include "stop/shells.h"

#include <utility>

#include "stop/tell.h"

namespace podinit {
namespace {

// A script that handles SIGTERM has a plan of its own.
bool can_shelter(const Process& shell) {
  if (shell.shell == Shell::interactive) return !shell.hung_up;
  return shell.shell == Shell::script && shell.leads_terminal && !shell.told() && !shell.catches(SIGTERM) &&
         !shell.deaf();
}

}  // namespace

void Shells::tell_successors(Micros now) {
  for (Process& process : table_.processes()) {
    if (process.shell == Shell::interactive || !std::exchange(process.hang_up_put_off, false)) continue;
    process.told_at = never;  // that was the shell
    mark_told(process, now);
    send_and_wake(process.pid, SIGTERM, out_);
  }
}

void Shells::survey(Pid patient_group, Micros now) {
  tell_successors(now);
  for (Process& job : table_.processes()) {
    // Remembered, since a program may give up its handler while it saves.
    job.may_save = job.may_save || job.catches(SIGTERM);
    if (!job.may_save || job.no_permission || job.shell == Shell::interactive) continue;
    const bool patient = patient_group != 0 && job.group == patient_group && job.told();
    for (Process* shell = job.above; shell != nullptr; shell = shell->above) {
      // Not what the shell starts later, or a loop would keep it for good.
      const bool was_there = job.started <= shell->jobs_told_at;
      const bool has_time = patient || shell->jobs_told_at == never || now < after(shell->jobs_told_at, config_.drain);
      if (can_shelter(*shell) && was_there && has_time) shell->sheltering = true;
    }
  }
}

void Shells::tell_job(Process& job, Micros now) {
  if (job.told() || job.late || job.waits_for_jobs()) return;
  mark_told(job, now);
  send_and_wake(job.pid, SIGTERM, out_);
}

void Shells::tell_jobs(Process& shell, Micros now) {
  if (shell.jobs_told_at != never) return;
  shell.jobs_told_at = now;
  for (Process& job : table_.processes()) {
    if (job.above != &shell) continue;
    tell_job(job, now);
    if (!config_.signals_groups() || job.in_group->told_at != never) continue;
    job.in_group->told_at = now;
    for (Process& member : table_.processes()) {
      if (member.group == job.group) tell_job(member, now);
    }
  }
}

void Shells::hang_up(Process& shell, Micros now) {
  shell.hang_up_put_off = shell.sheltering;
  if (shell.sheltering) return tell_jobs(shell, now);
  if (shell.hung_up) return;
  shell.hung_up = true;
  if (shell.told() && shell.jobs_told_at != never) shell.told_at = now;  // its own time begins only now
  send_and_wake(shell.pid, SIGHUP, out_);
}

}  // namespace podinit
