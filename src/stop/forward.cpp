#include "stop/forward.h"

#include <utility>

#include "stop/shells.h"
#include "stop/tell.h"

namespace podinit {

bool Forwarder::needs_scan(int signal) const { return config_.signal_to == SignalTo::automatic || signal == SIGQUIT; }

bool Forwarder::to_group(int signal) const {
  // These mean something to a whole job. Any other, a reload for one, would kill the command's helpers.
  constexpr SignalSet for_jobs =
      signal_bit(SIGQUIT) | signal_bit(SIGWINCH) | signal_bit(SIGTSTP) | signal_bit(SIGSTOP) | signal_bit(SIGCONT);
  switch (config_.signal_to) {
    case SignalTo::group: return has_signal(for_jobs, signal);
    case SignalTo::group_all: return true;
    case SignalTo::child:
    case SignalTo::automatic: break;
  }
  return false;
}

bool Forwarder::receives(const Process& process, Pid command, bool group) const {
  if (process.pid == command || (group && process.group == command)) return true;
  if (config_.signal_to != SignalTo::automatic || process.shell != Shell::no) return false;
  for (const Process* above = process.above; above != nullptr && above->shell != Shell::no; above = above->above) {
    if (above->pid == command) return true;
  }
  return false;
}

// Goes by the last look only where this signal has had one made.
void Forwarder::send(Pid command, int signal, bool group) {
  // The command is not reaped yet, so its pid can name nobody else, as a process or as a group.
  out_.signal(group ? -command : command, signal);
  for (const Process& process : table_.processes()) {
    const bool reached = group ? process.group == command : process.pid == command;
    if (!reached && receives(process, command, group)) out_.signal(process.pid, signal);
  }
}

void Forwarder::pass_on(Pid command, int signal) {
  const bool group = to_group(signal);
  if (!needs_scan(signal)) return out_.signal(group ? -command : command, signal);
  send(command, signal, group);
  for (Process& process : table_.processes()) {
    if (signal == SIGQUIT) process.got_quit = receives(process, command, group) && would_hear(process, signal);
  }
}

void Forwarder::pass_on_request(Pid command, int signal, Micros now) {
  const bool group = config_.signals_groups();
  send(command, signal, group);
  send(command, SIGCONT, group);
  for (Process& process : table_.processes()) {
    if (!receives(process, command, group)) continue;
    if (would_hear(process, signal)) mark_told(process, now);
    if (process.no_permission) out_.say(Notice::no_permission, 0, &process);
  }
  if (!group) return;
  Group* record = table_.find_group(command);
  if (record == nullptr) return table_.note_blind_sweep(command, now);
  if (record->told_at == never) record->told_at = now;
  record->swept = true;
}

void Forwarder::pass_on_to_heirs(int signal) {
  for (const Process& process : table_.processes()) {
    if (process.parent == table_.self().pid) out_.signal(process.pid, signal);
  }
}

void Forwarder::count_quit_as_told(Pid group, Micros now) {
  for (Process& process : table_.processes()) {
    if (process.got_quit) mark_told(process, now);
    process.presumed_told = process.got_quit;
  }
  Group* record = table_.find_group(group);
  if (record != nullptr && config_.signals_groups()) record->told_at = now;
}

void Forwarder::count_interrupt_as_told(Pid group, Micros now) {
  for (Process& process : table_.processes()) {
    // Ignoring SIGINT alone may be the answer to it. Ignoring both is how a shell starts a background job.
    const bool background = process.ignores(SIGINT) && process.ignores(SIGQUIT);
    process.presumed_told = process.group == group && !background;
    if (process.presumed_told) mark_told(process, now);
  }
  if (Group* record = table_.find_group(group)) record->told_at = now;
}

void Forwarder::withdraw_presumption(Pid group) {
  for (Process& process : table_.processes()) {
    if (!std::exchange(process.presumed_told, false)) continue;
    process.told_at = never;
    if (process.group == group) process.in_group->told_at = never;
  }
}

bool Forwarder::hang_up_shells(Pid command, Micros now) {
  Shells shells(config_, table_, out_);
  shells.survey(command, now);
  bool all_done = true;
  for (Process& process : table_.processes()) {
    if (process.shell != Shell::interactive) continue;
    const Process* member = &process;
    // A shell under another podinit is that one's to hang up, after it has passed the request on.
    const auto is_nested = [&] { return Str(member->name.data()) == "podinit"; };
    while (member != nullptr && !is_nested() && member->pid != command && member->group != command) {
      member = member->above;
    }
    if (member == nullptr || is_nested()) continue;
    shells.hang_up(process, now);
    all_done = all_done && process.hung_up;
  }
  return all_done;
}

}  // namespace podinit
