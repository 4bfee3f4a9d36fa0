#include "run/forward.h"

namespace podinit {
namespace {

// Whether the signal comes down to it from the command: SIGQUIT as far as a process that catches it, and under
// `auto` any signal through shells.
bool is_reached(const Process& process, SignalTo mode, int signal, Pid command) {
  if (process.pid == command) return true;
  if (mode == SignalTo::child || (mode == SignalTo::automatic ? process.is_shell() : process.group != command)) {
    return false;
  }
  for (const Process* above = process.parent; above != nullptr; above = above->parent) {
    if (mode == SignalTo::automatic ? !above->is_shell() : has_signal(above->handled(), signal)) return false;
    if (above->pid == command) return true;
  }
  return false;
}

}  // namespace

bool forwarding_needs_scan(const Config& config, int signal) {
  return config.signal_to == SignalTo::automatic || signal == SIGQUIT || config.as_no_init;
}

void forward(const Config& config, int signal, Pid command, Memory& memory, StopActions& out) {
  // These mean something to a whole job. Any other, a reload for one, would kill the command's helpers.
  constexpr SignalSet for_jobs =
      signal_bit(SIGQUIT) | signal_bit(SIGWINCH) | signal_bit(SIGTSTP) | signal_bit(SIGSTOP) | signal_bit(SIGCONT);
  const SignalTo mode = config.signal_to;
  const bool sees = forwarding_needs_scan(config, signal) && memory.table().find(command) != nullptr;
  if (config.as_no_init && sees && !has_signal(memory.table().find(command)->handled(), signal)) return;
  const bool to_group =
      mode == SignalTo::group_all || (mode == SignalTo::group && has_signal(for_jobs, signal) && !sees);
  // The command is not reaped yet, so its pid can name nobody else, as a process or as a group.
  out.signal(to_group ? -command : command, signal);
  if (!sees) return;
  for (const Process* process : memory.table().tree) {
    if (to_group ? process->group != command : !is_reached(*process, mode, signal, command)) continue;
    if (!to_group && process->pid != command) out.signal(process->pid, signal);
    Record* record = memory.find(process->pid);
    if (signal == SIGQUIT && record != nullptr) record->got_quit = true;
  }
}

void forward_to_children(int signal, const ProcessTable& table, StopActions& out) {
  for (const Process* process : table.tree) {
    if (process->parent_pid == table.self.pid) out.signal(process->pid, signal);
  }
}

}  // namespace podinit
