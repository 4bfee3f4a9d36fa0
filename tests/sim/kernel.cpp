#include "sim/kernel.h"

#include <algorithm>

namespace sim {
namespace {

constexpr Pid own_session = 2;

ProcStat stat_of(const Task& task) {
  ProcStat stat{task.born_at / start_time_step * start_time_step, task.pid, task.parent, task.group, task.session};
  for (const int signal : {SIGTERM, SIGINT, SIGQUIT}) {
    if (task.ignores(signal)) stat.ignored |= signal_bit(signal);
    if (task.handles(signal)) stat.caught |= signal_bit(signal);
  }
  stat.state = task.in_gap ? 'R' : 'S';
  if (task.suspended) stat.state = 'T';
  stat.has_terminal = task.has_terminal;
  stat.forked = task.in_gap;
  return stat;
}

ProcDetails details_of(const Task& task) {
  ProcDetails details{.input = task.input, .outputs = {task.output, 0}, .no_permission = task.no_permission};
  if (task.is_script || task.in_gap) details.shell = Shell::script;
  if (task.manner_now() == Manner::interactive) details.shell = Shell::interactive;
  return details;
}

}  // namespace

bool Task::ignores(int signal) const {
  if (signal == SIGHUP) return false;
  return manner_now() == Manner::ignores || manner_now() == Manner::interactive || (background && signal != SIGTERM);
}

bool Task::handles(int signal) const {
  const bool has_handler = manner_now() != Manner::dies && !(manner_now() == Manner::saves_once && stopping);
  return signal != SIGHUP && has_handler && !ignores(signal);
}

// Pids come round again, but not within a few polls: a real kernel would have to go through all 32,768 in that time.
bool Kernel::is_free(Pid pid) const {
  const auto uses = [&](const Task& task) { return task.pid == pid || task.group == pid || task.session == pid; };
  return std::ranges::none_of(tasks, uses) && now - last_used_[static_cast<std::size_t>(pid)] > 200 * millisecond;
}

const Task* Kernel::find(Pid pid) const {
  const auto found = std::ranges::find(tasks, pid, &Task::pid);
  return found == tasks.end() ? nullptr : &*found;
}

Task* Kernel::create(Pid parent, Pid group, Origin origin) {
  for (int tried = 0; tried < pid_limit && tasks.size() < most_tasks; ++tried) {
    last_pid_ = last_pid_ + 1 < pid_limit ? last_pid_ + 1 : 6;
    if (!is_free(last_pid_)) continue;
    const bool leads_session = group < 0 && parent != self_.pid;
    Task task{++last_id_, last_pid_, parent, group < 0 ? last_pid_ : group, leads_session ? last_pid_ : own_session,
              origin};
    task.manner = dice_.pick({Manner::dies, Manner::dies, Manner::dies, Manner::dies, Manner::ignores, Manner::saves,
                              Manner::saves, Manner::saves_once, Manner::forwards, Manner::waits, Manner::flushes,
                              Manner::interactive});
    task.is_script = dice_.one_in(3) && task.manner != Manner::interactive;
    task.has_terminal = parent == 0 && leads_session && dice_.one_in(2);
    task.no_permission = dice_.one_in(40);
    task.status = dice_.pick({0, 0, 1, 3});
    task.born_at = now;
    task.ends_at = now + dice_.up_to(dice_.pick({100 * millisecond, 2 * second, 9 * second, 9 * second}));
    task.forks_at = now + dice_.up_to(dice_.pick({20 * millisecond, 20 * millisecond, second}));
    return &*tasks.insert(std::ranges::upper_bound(tasks, task.pid, {}, &Task::pid), task);
  }
  return nullptr;
}

void Kernel::fork(Task& parent) {
  const bool is_flush = parent.stopping && parent.manner == Manner::flushes;
  parent.forks_at = !is_flush && !dice_.one_in(3) ? now + dice_.up_to(300 * millisecond) : never;
  if (now >= forking_ends_at && !is_flush) return;
  const Task from = parent;
  // Some start a session or a job, and some join podinit's own group.
  const Pid group = dice_.pick({from.group, from.group, from.group, from.group, from.group, -1, -1, self_.group});
  Task* child = create(from.pid, group, from.origin);
  if (child == nullptr) return;
  const bool new_session = group < 0 && dice_.one_in(2);
  child->session = new_session ? child->pid : from.session;
  child->has_terminal = from.has_terminal && !new_session;
  child->background = from.background || (from.is_script && dice_.one_in(2));
  child->suspended = dice_.one_in(25);
  child->is_flush = is_flush;
  child->in_gap = !child->suspended && from.manner != Manner::interactive && from.manner != Manner::ignores;
  child->manner_before_exec = from.stopping && from.manner == Manner::saves_once ? Manner::dies : from.manner;
  if (child->in_gap) child->execs_at = now + dice_.up_to(dice_.pick({millisecond, millisecond, 60 * millisecond}));
  child->forks_at = std::max(child->forks_at, child->in_gap ? child->execs_at + 1 : 0);
  // Few pipes, so that they have several writers, and now and then form a cycle.
  child->output = dice_.one_in(3) ? static_cast<StreamId>(1 + dice_.below(2)) : from.output;
  child->input = dice_.one_in(5) ? static_cast<StreamId>(1 + dice_.below(2)) : 0;
}

void Kernel::run_handler(Task& task, int signal) {
  if (std::exchange(task.stopping, true)) return;
  const bool waits = task.manner == Manner::forwards || task.manner == Manner::waits;
  if (!waits) task.ends_at = std::min(task.ends_at, now + 1 + dice_.up_to(dice_.pick({10 * millisecond, second})));
  task.forks_at = task.manner == Manner::flushes ? now : never;
  for (Task& child : tasks) {
    if (task.manner == Manner::forwards && child.parent == task.pid) deliver(child, signal);
  }
}

void Kernel::deliver(Task& task, int signal) {
  if (!is_alive(task)) return;
  if (signal == SIGCONT) {
    task.suspended = false;
    for (const int waiting : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
      if (has_signal(task.pending, waiting)) deliver(task, waiting);
    }
    task.pending = 0;
  } else if (signal != SIGKILL && task.ignores(signal)) {
    return;
  } else if (signal != SIGKILL && task.suspended) {
    task.pending |= signal_bit(signal);
  } else if (signal == SIGKILL || !task.handles(signal)) {
    task.ends_at = now;
    task.status = 128 + signal;
  } else if (!task.in_gap) {  // where the parent's handler swallows it
    run_handler(task, signal);
  }
}

bool Kernel::is_orphaned(Pid group) const {
  return std::ranges::none_of(tasks, [&](const Task& task) {
    if (task.zombie || task.group != group) return false;
    const Task* parent = find(task.parent);
    if (parent == nullptr) return task.parent == self_.pid && task.session == own_session;
    return parent->group != group && parent->session == task.session;
  });
}

void Kernel::hang_up_after(const Task& ended) {
  const bool led_terminal = ended.has_terminal && ended.session == ended.pid;
  const bool passes_on = ended.manner == Manner::interactive && ended.status == 128 + SIGHUP;
  for (Task& task : tasks) {
    if (!is_alive(task) || !((led_terminal && task.group == ended.pid) || (passes_on && task.parent == ended.pid))) {
      continue;
    }
    witness_.on_hang_up(task, ended);
    deliver(task, SIGHUP);
    deliver(task, SIGCONT);
  }
}

void Kernel::end(Task& task) {
  std::vector<Pid> at_risk;  // groups with a suspended member
  for (const Task& other : tasks) {
    if (is_alive(other) && other.suspended && other.parent == task.pid && !is_orphaned(other.group)) {
      at_risk.push_back(other.group);
    }
  }
  task.zombie = true;
  hang_up_after(task);
  for (Task& child : tasks) {
    if (child.parent == task.pid) child.parent = child.origin == Origin::unrelated ? 1 : self_.pid;
  }
  for (Task& member : tasks) {
    if (!is_alive(member) || std::ranges::count(at_risk, member.group) == 0 || !is_orphaned(member.group)) continue;
    if (member.suspended) witness_.on_hang_up(member, task);
    deliver(member, SIGHUP);
    deliver(member, SIGCONT);
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (Task& child : tasks) {
      const Task* parent = find(child.parent);
      const bool adopted = child.parent == self_.pid || (parent != nullptr && parent->origin == Origin::descendant);
      if (adopted) changed = std::exchange(child.origin, Origin::descendant) != Origin::descendant || changed;
    }
  }
}

void Kernel::run_tasks() {
  for (Task& task : tasks) {
    for (const Pid used : {task.pid, task.group, task.session}) last_used_[static_cast<std::size_t>(used)] = now;
    if (task.execs_at <= now) {
      task.in_gap = false;
      task.execs_at = never;
    }
  }
  const auto forking = std::ranges::find_if(tasks, [&](const Task& task) {
    return !task.zombie && !task.suspended && task.forks_at <= now && task.forks_at < task.ends_at;
  });
  if (forking != tasks.end()) fork(*forking);
  for (Task& task : tasks) {
    const bool waits = task.stopping && (task.manner == Manner::forwards || task.manner == Manner::waits);
    if (waits && std::ranges::count(tasks, task.pid, &Task::parent) == 0) task.ends_at = std::min(task.ends_at, now);
    if (!task.zombie && task.ends_at <= now) end(task);
  }
  std::erase_if(tasks, [&](const Task& task) { return task.zombie && task.parent != self_.pid; });
}

Micros Kernel::next_activity() const {
  Micros next = never;
  for (const Task& task : tasks) {
    if (task.zombie) return now;
    next = std::min({next, task.ends_at, task.execs_at, task.suspended ? never : task.forks_at});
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

void Kernel::scan(ProcessTable& table, Pid command_group, bool command_runs, bool has_proc, Scope scope) const {
  const auto in_group = [&](const Task& task) {
    return has_children() && (self_.is_init() || task.parent == self_.pid) && command_group != 0 &&
           task.group == command_group;
  };
  const bool has_group = command_runs || (std::ranges::any_of(tasks, in_group) && find(command_group) == nullptr);
  const Presence presence{command_runs ? command_group : 0, has_group ? command_group : 0, has_children(),
                          has_children() || (self_.is_init() && !tasks.empty())};
  if (!has_proc || !presence.anyone) return table.scan_without_proc(presence);
  table.begin();
  for (const Task& task : tasks) {
    const Task* top = &task;
    while (top != nullptr && top->parent != self_.pid) top = find(top->parent);
    if (scope == Scope::all || (top != nullptr && (top->pid == command_group || top->group == command_group))) {
      if (!task.zombie) table.add(stat_of(task));
    } else if (top == &task) {
      table.add({.pid = task.pid, .parent_pid = self_.pid, .unread = true});
    }
  }
  table.finish(presence, command_group);
  for (Process& process : table.processes()) {
    if (!process.unread) static_cast<ProcDetails&>(process) = details_of(*find(process.pid));
  }
}

bool Kernel::refresh(Process& process) const {
  const Task* task = find(process.pid);
  if (task == nullptr || task->zombie || stat_of(*task).started != process.started) return false;
  process.update(stat_of(*task));
  static_cast<ProcDetails&>(process) = details_of(*task);
  return true;
}

}  // namespace sim
