#include "stop/forward.h"

namespace podinit {

bool forwarding_needs_scan(const Config& config, int signal) {
  return config.signal_to == SignalTo::automatic || signal == SIGQUIT;
}

void forward(const Config& config, int signal, Pid command, ProcessTable& table, StopActions& out) {
  // These mean something to a whole job. Any other, a reload for one, would kill the command's helpers.
  constexpr SignalSet for_jobs =
      signal_bit(SIGQUIT) | signal_bit(SIGWINCH) | signal_bit(SIGTSTP) | signal_bit(SIGSTOP) | signal_bit(SIGCONT);
  const bool to_group =
      config.signal_to == SignalTo::group_all || (config.signal_to == SignalTo::group && has_signal(for_jobs, signal));
  // The command is not reaped yet, so its pid can name nobody else, as a process or as a group.
  out.signal(to_group ? -command : command, signal);
  if (!forwarding_needs_scan(config, signal)) return;

  const bool quits = signal == SIGQUIT;
  for (Process& process : table.processes()) {
    if (quits) process.got_quit = to_group && process.group == command && !has_signal(process.ignored, signal);
  }
  Process* top = table.find(command);
  if (config.signal_to != SignalTo::automatic || top == nullptr) return;
  walk(*top, [&](Process& process) {
    if (process.shell != Shell::no) return true;
    if (&process != top) out.signal(process.pid, signal);
    if (quits) process.got_quit = !has_signal(process.ignored, signal);
    return false;
  });
}

void forward_to_children(int signal, const ProcessTable& table, StopActions& out) {
  for (const Process& process : table.processes()) {
    if (process.parent_pid == table.self().pid) out.signal(process.pid, signal);
  }
}

}  // namespace podinit
