#include "sim/kernel.h"

#include <algorithm>

namespace sim {
namespace {

constexpr Pid own_session = 2;

}  // namespace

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
    last_pid_ = last_pid_ + 1 < pid_limit ? last_pid_ + 1 : first_pid;
    if (!is_free(last_pid_)) continue;
    const bool leads_session = group < 0 && parent != self_.pid;
    Task task;
    task.id = ++last_id_;
    task.pid = last_pid_;
    task.parent = parent;
    task.group = group < 0 ? last_pid_ : group;
    task.session = leads_session ? last_pid_ : own_session;
    task.origin = origin;
    task.by_exec = parent == 0;
    task.has_terminal = parent == 0 && leads_session && dice_.one_in(2);
    task.no_permission = dice_.one_in(40);
    task.born_at = now;
    choose_program(task);
    return &*tasks.insert(std::ranges::upper_bound(tasks, task.pid, {}, &Task::pid), task);
  }
  return nullptr;
}

void Kernel::deliver(Task& task, int signal) {
  if (!is_alive(task)) return;
  if (signal == SIGCONT) {
    task.suspended = false;
    const SignalSet pending = std::exchange(task.pending, 0);
    for (const int waiting : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
      if (has_signal(pending, waiting)) deliver(task, waiting);
    }
  } else if (signal != SIGKILL && task.ignores(signal)) {
    return;
  } else if (signal != SIGKILL && (task.suspended || (task.manner == Manner::blocks && signal != SIGHUP))) {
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
  const bool passes_on = ended.is_interactive() && ended.status == 128 + SIGHUP;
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
    if (child.parent != task.pid) continue;
    child.parent = child.origin == Origin::unrelated ? 1 : self_.pid;
    child.foreground = false;
  }
  if (task.foreground) go_on_after(task);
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
      static_cast<Conduct&>(task) = task.after_exec;
      task.in_gap = task.running = false;
      task.steady = now < stop_began_at_;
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
    if (task.ends_at <= now && task.status < 128 && waits_for_command(task)) task.ends_at = never;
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

Presence Kernel::presence(Pid command_group, bool command_runs) const {
  const auto in_group = [&](const Task& task) {
    return has_children() && (self_.is_init() || task.parent == self_.pid) && command_group != 0 &&
           task.group == command_group;
  };
  const bool has_group = command_runs || (std::ranges::any_of(tasks, in_group) && find(command_group) == nullptr);
  return {command_runs ? command_group : 0, has_group ? command_group : 0, has_children(),
          has_children() || (self_.is_init() && !tasks.empty())};
}

Facts Kernel::facts_of(const Task& task) const {
  Facts facts{{task.start_time(), task.pid, task.parent, task.group, task.session}};
  for (const int signal : {SIGTERM, SIGINT, SIGQUIT}) {
    if (task.ignores(signal)) facts.ignored |= signal_bit(signal);
    if (task.handles(signal)) (task.manner == Manner::blocks ? facts.blocked : facts.caught) |= signal_bit(signal);
  }
  facts.state = task.running ? 'R' : 'S';
  if (task.suspended) facts.state = 'T';
  facts.has_terminal = task.has_terminal;
  facts.forked = task.in_gap;
  facts.pending = task.pending;
  facts.sleeps = task.sleeps;
  facts.input = task.input;
  facts.outputs = {task.output, 0};
  facts.program = task.program;
  facts.idles_for = task.is_idler() ? task.lasts : 0;
  facts.waits_on_pipe = task.filters && !task.running;
  facts.no_permission = task.no_permission;
  if (!task.is_script()) return facts;
  facts.waits_for_jobs = !task.running && !waits_for_command(task);
  if (!task.running) facts.waits_at = task.stopping ? 2 : 1;
  return facts;
}

void Kernel::scan(ProcessTable& table, Scope scope) const {
  const Task* command = find(table.presence.command);
  if (scope.command_alone && command != nullptr && !command->zombie) table.last_pid = last_pid_;
  for (const Task& task : tasks) {
    const Task* top = &task;
    while (top != nullptr && top != command) top = find(top->parent);
    if (task.zombie || (table.last_pid != 0 && top == nullptr)) continue;
    Process process{facts_of(task)};
    process.listens = scope.listeners && task.listens;
    table.by_pid.push(process);
  }
  table.link();
  table.finish(Sight::whole);
}

bool Kernel::refresh(Facts& child) const {
  const Task* task = find(child.pid);
  if (task == nullptr || task->zombie || task->start_time() != child.started) return false;
  child = facts_of(*task);
  child.origin = Origin::descendant;
  return true;
}

}  // namespace sim
