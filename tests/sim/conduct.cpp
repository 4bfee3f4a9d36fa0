// How the model's programs behave: what they start, and how they answer a signal.
#include <algorithm>

#include "sim/kernel.h"

namespace sim {

bool Task::ignores(int signal) const {
  if (signal == SIGTERM) return manner == Manner::ignores || manner == Manner::prompts;
  return signal != SIGHUP && (background || (signal == SIGQUIT && manner == Manner::prompts));
}

bool Task::handles(int signal) const {
  const bool has_none =
      manner == Manner::dies || manner == Manner::ignores || (manner == Manner::saves_once && stopping);
  return signal != SIGHUP && !has_none && !ignores(signal);
}

void Kernel::choose_program(Task& task) {
  using enum Manner;
  using enum Program;
  task.program = dice_.pick(
      {other, other, other, other, other, script, script, script, script, idler, Program::sleep, interactive_shell});
  if (task.program == other) {
    task.manner = dice_.pick({dies, dies, dies, ignores, blocks, saves, saves, saves_once, forwards, waits, flushes});
  }
  if (task.is_script()) task.manner = dice_.pick({dies, dies, dies, ignores, saves, forwards, tells, waits, flushes});
  if (task.is_interactive()) task.manner = prompts;
  task.listens = task.program == other && dice_.one_in(5);
  task.status = dice_.pick({0, 0, 1, 3});
  const Micros life = dice_.pick({100 * millisecond, 2 * second, 12 * second, 12 * second, hour});
  task.ends_at = task.program == idler ? never : now + 1 + dice_.up_to(life);
  if (task.program == Program::sleep) task.lasts = task.ends_at - now;
  if (!task.is_idler()) task.forks_at = now + dice_.up_to(dice_.pick({20 * millisecond, 20 * millisecond, second}));
}

void Kernel::begin_stop(Pid command) {
  if (std::exchange(stop_began_at_, std::min(stop_began_at_, now)) != never) return;
  for (Task& task : tasks) {
    const bool is_daemon = task.parent == self_.pid && task.pid != command && task.execs_at == never;
    if (!is_daemon || task.manner != Manner::saves || task.is_script() || task.stopping || command == 0) continue;
    task.after_exec = {task.program, Manner::dies};
    task.execs_at = now + dice_.up_to(second);
  }
}

bool Kernel::waits_for_command(const Task& script) const {
  return std::ranges::any_of(tasks,
                             [&](auto& task) { return task.parent == script.pid && task.foreground && !task.zombie; });
}

void Kernel::fork(Task& parent) {
  const bool is_flush = parent.stopping && parent.manner == Manner::flushes;
  // A job's own jobs would bear no mark by which /proc tells them from its foreground command.
  const bool foreground = parent.is_script() && (parent.background || !dice_.one_in(3));
  parent.forks_at = !is_flush && !foreground && !dice_.one_in(4) ? now + dice_.up_to(300 * millisecond) : never;
  parent.running = parent.is_script() && parent.forks_at != never && dice_.one_in(2);  // until its next fork
  ++parent.sleeps;
  if (now >= forking_ends_at && !is_flush) return;
  const Task from = parent;
  // Some start a session or a job, and some join podinit's own group.
  const Pid group = dice_.one_in(4) ? dice_.pick({-1, -1, self_.group}) : from.group;
  Task* child = create(from.pid, group, from.origin);
  if (child == nullptr) return;
  const bool new_session = group < 0 && dice_.one_in(2);
  child->session = new_session ? child->pid : from.session;
  child->has_terminal = from.has_terminal && !new_session;
  child->elder = from.id;
  child->by_exec = from.by_exec;
  child->is_flush = is_flush;
  child->foreground = child->was_foreground = foreground;
  child->background = from.background || (from.is_script() && !foreground);
  child->suspended = dice_.one_in(25);
  // Few pipes, so that they have several writers, and now and then form a ring.
  child->output = dice_.one_in(3) ? static_cast<StreamId>(1 + dice_.below(2)) : from.output;
  child->input =
      dice_.one_in(5) && !child->is_idler() && !child->is_interactive() ? static_cast<StreamId>(1 + dice_.below(2)) : 0;
  child->filters = child->input != 0 && child->program == Program::other && child->manner == Manner::dies;
  if (child->suspended || from.is_interactive() || from.manner == Manner::ignores || from.manner == Manner::blocks) {
    return;
  }
  child->in_gap = child->running = true;
  child->steady = false;
  child->after_exec = *child;
  child->program = from.program;
  child->manner = from.handles(SIGTERM) ? from.manner : Manner::dies;
  child->execs_at = now + dice_.up_to(dice_.pick({millisecond, millisecond, 60 * millisecond}));
  child->forks_at = std::max(child->forks_at, child->execs_at + 1);
}

// A script runs the trap that it has put off, or its next command; or it ends, or goes into `wait`.
void Kernel::go_on_after(const Task& command) {
  Task& script = *std::ranges::find(tasks, command.parent, &Task::pid);
  if (!is_alive(script)) return;
  ++script.sleeps;
  if (script.deferred != 0) return run_handler(script, std::exchange(script.deferred, 0));
  if (script.stopping || dice_.one_in(4)) script.ends_at = std::min(script.ends_at, now + 1);
  script.running = !script.stopping && !dice_.one_in(4);
  if (script.running) script.forks_at = now + dice_.up_to(dice_.pick({millisecond, 40 * millisecond}));
}

void Kernel::run_handler(Task& task, int signal) {
  ++task.sleeps;
  if (task.is_interactive() || task.stopping) return;
  if (waits_for_command(task)) {
    task.deferred = signal;
    return;
  }
  task.stopping = true;
  task.running = false;
  const bool waits = task.manner == Manner::forwards || task.manner == Manner::waits;
  const Micros takes = dice_.pick({10 * millisecond, second, second, 8 * second});
  if (!waits) task.ends_at = std::min(task.ends_at, now + 1 + dice_.up_to(takes));
  task.forks_at = task.manner == Manner::flushes ? now : never;
  if (task.manner != Manner::forwards && task.manner != Manner::tells) return;
  for (Task& child : tasks) {
    if (child.parent == task.pid) deliver(child, signal);
  }
}

}  // namespace sim
