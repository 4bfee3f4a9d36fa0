#include "sim/kernel.h"

#include <algorithm>

namespace sim {

using Manner = Task::Manner;

// Pids come round again, but not within a few polls: a real kernel would have to go through all 32,768 in that time.
bool Kernel::is_free(Pid pid) const {
  const bool taken = std::ranges::any_of(tasks, [&](const Task& task) { return task.pid == pid || task.group == pid; });
  return !taken && now - last_used_[static_cast<std::size_t>(pid)] > 200 * millisecond;
}

Task* Kernel::create(Pid parent, Pid group, Origin origin) {
  tasks.reserve(most_tasks + 1);
  for (int tried = 0; tried < pid_limit && tasks.size() < most_tasks; ++tried) {
    last_pid_ = last_pid_ + 1 < pid_limit ? last_pid_ + 1 : 6;
    if (!is_free(last_pid_)) continue;
    Task task{last_pid_, parent, group < 0 ? last_pid_ : group, origin};
    task.manner = dice_.pick({Manner::dies, Manner::dies, Manner::dies, Manner::saves, Manner::saves, Manner::ignores,
                              Manner::saves_and_forks, Manner::interactive});
    task.no_permission = dice_.one_in(30);
    task.is_shell = dice_.one_in(3);
    task.suspended = dice_.one_in(20);
    task.status = dice_.pick({0, 0, 1, 3});
    task.born_at = now;
    task.ends_at = now + dice_.up_to(dice_.pick({100 * millisecond, 2 * second, 7 * second}));
    task.forks_at = now + dice_.up_to(dice_.pick({20 * millisecond, second}));
    return &*tasks.insert(std::ranges::upper_bound(tasks, task.pid, {}, &Task::pid), task);
  }
  return nullptr;
}

void Kernel::deliver(Task& task, int signal) {
  const auto die = [&](int of) {
    if (task.ends_at <= now) return;
    task.ends_at = now;
    task.status = 128 + of;
  };
  if (task.zombie || task.no_permission) return;
  if (signal == SIGKILL || (signal == SIGHUP && task.manner == Manner::interactive)) die(signal);
  if (signal == SIGCONT) task.suspended = false;
  if (signal == SIGTERM) task.term_pending = true;
  if (task.suspended || !std::exchange(task.term_pending, false)) return;
  if (task.manner == Manner::dies) die(SIGTERM);
  if (task.saves()) {
    task.ends_at = std::min(task.ends_at, now + dice_.up_to(dice_.pick({10 * millisecond, second})));
  }
  if (task.manner == Manner::saves_and_forks) task.forks_at = now + dice_.up_to(millisecond);
}

void Kernel::end(Task& task) {
  task.zombie = true;
  for (Task& child : tasks) {
    if (child.parent == task.pid) child.parent = child.origin == Origin::unrelated ? 1 : self_.pid;
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (Task& child : tasks) {
      const auto parent = std::ranges::find(tasks, child.parent, &Task::pid);
      const bool adopted = child.parent == self_.pid || (parent != tasks.end() && parent->origin == Origin::descendant);
      if (adopted) changed = std::exchange(child.origin, Origin::descendant) != Origin::descendant || changed;
    }
  }
}

void Kernel::run_tasks() {
  for (const Task& task : tasks) {
    last_used_[static_cast<std::size_t>(task.pid)] = last_used_[static_cast<std::size_t>(task.group)] = now;
  }
  for (Task& task : tasks) {
    if (!task.zombie && task.ends_at <= now) end(task);
  }
  std::erase_if(tasks, [&](const Task& task) { return task.zombie && task.parent != self_.pid; });
  const auto forking =
      std::ranges::find_if(tasks, [&](const Task& task) { return !task.zombie && task.forks_at <= now; });
  if (forking == tasks.end()) return;
  forking->forks_at = dice_.one_in(2) ? now + dice_.up_to(300 * millisecond) : never;
  // Some start a session, and some join podinit's own group.
  const Pid group = dice_.pick({forking->group, forking->group, forking->group, -1, -1, self_.group});
  if (now < forking_ends_at) create(forking->pid, group, forking->origin);
}

Micros Kernel::next_activity() const {
  Micros next = never;
  for (const Task& task : tasks) {
    if (!task.zombie) next = std::min({next, task.ends_at, task.forks_at});
  }
  return next;
}

std::optional<Task> Kernel::reap() {
  const auto found = std::ranges::find_if(tasks, &Task::zombie);
  if (found == tasks.end()) return std::nullopt;
  const Task task = *found;
  tasks.erase(found);
  return task;
}

bool Kernel::has_children() const {
  return std::ranges::any_of(tasks, [&](const Task& task) { return task.parent == self_.pid; });
}

void Kernel::scan(ProcessTable& table, Pid command_group, bool has_proc) const {
  const auto in_group = [&](const Task& task) {
    return has_children() && (self_.is_init() || task.parent == self_.pid) && command_group != 0 &&
           task.group == command_group;
  };
  table.presence = {has_children(),
                    std::ranges::any_of(tasks, in_group) && std::ranges::count(tasks, command_group, &Task::pid) == 0,
                    has_children() || (self_.is_init() && !tasks.empty())};
  table.scan_without_proc();
  if (!has_proc || !table.presence.anyone) return;
  table.begin();
  for (const Task& task : tasks) {
    if (task.zombie) continue;
    ProcStat seen{task.born_at / start_time_step * start_time_step, task.pid, task.parent, task.group};
    if (task.manner == Manner::ignores || task.manner == Manner::interactive) seen.ignored = signal_bit(SIGTERM);
    if (task.saves()) seen.caught = signal_bit(SIGTERM);
    seen.leads_terminal = task.origin == Origin::exec_session && task.pid == task.group;
    seen.no_permission = task.no_permission;
    if (task.is_shell) seen.shell = Shell::script;
    if (task.manner == Manner::interactive) seen.shell = Shell::interactive;
    table.add(seen);
  }
  table.finish();
}

}  // namespace sim
