#include "stop/drain.h"

#include <algorithm>

#include "stop/tell.h"

namespace podinit {

void Drain::begin(const Terms& terms, Micros now) {
  state_ = {.terms = terms, .began_at = now, .horizon = now, .last_signal_at = now};
  state_.terms.linger = std::min(terms.linger, config_.drain);
  if (terms.group_told) state_.group_told_at = now;
}

bool Drain::round(std::optional<Micros> deadline, Micros now) {
  state_.next_step = never;
  // The command is reaped, so its pid is free once its group is empty, and may come back as another group's id.
  const bool group_exists =
      table_.has_proc() ? table_.find_group(state_.terms.group) != nullptr && table_.find(state_.terms.group) == nullptr
                        : table_.presence.group;
  if (!group_exists) state_.terms.group = 0;
  if (!anyone_left()) return true;
  if (state_.killing_since != never) return kill_round(now);

  Micros limit = never;
  if (const Micros tell_at = state_.began_at + state_.terms.linger; now < tell_at) {
    step_at(tell_at, now);
  } else if (now < deadline.value_or(never)) {
    limit = table_.has_proc() ? tell_sighted(now) : tell_blind(deadline.has_value(), now);
  }
  if (limit == never) state_.horizon = now;
  limit = deadline.value_or(limit);
  step_at(limit, now);
  if (now < limit) return false;

  out_.say(Notice::killing);
  if (table_.has_proc() && table_.truncated() && !deadline) {
    kill_everyone_seen();  // which makes room for those who have not had their turn
    state_.horizon = now;
    return false;
  }
  state_.killing_since = now;
  return kill_round(now);
}

// Only children announce their end, so the rest are polled: closely after a signal, then less so.
Micros Drain::next_round(Micros now) const {
  const Micros pause = std::clamp((now - state_.last_signal_at) / 4, millisecond, 50 * millisecond);
  return std::min(now + pause, state_.next_step);
}

void Drain::step_at(Micros time, Micros now) {
  if (time > now) state_.next_step = std::min(state_.next_step, time);
}

bool Drain::in_family(const Process& process) const {
  const Terms& terms = state_.terms;
  return (terms.group != 0 && process.group == terms.group) || (terms.heirs && process.origin == Origin::descendant);
}

// A child that /proc does not show has just ended or is hidden. It is waited for either way.
bool Drain::anyone_left() const {
  if (!table_.has_proc()) return table_.narrowed() ? state_.terms.group != 0 : table_.presence.anyone;
  return !table_.processes().empty() || (table_.presence.children && !table_.narrowed());
}

bool Drain::others_are_due(bool family_is_busy, Micros now) {
  const Micros latest = after(state_.began_at, config_.drain);
  if (state_.others_told_at == never && (!family_is_busy || now >= latest)) {
    state_.others_told_at = state_.horizon = now;
  }
  step_at(latest, now);
  return state_.others_told_at != never;
}

// Tells whoever is due, and returns the time at which everyone left has had their due.
Micros Drain::tell_sighted(Micros now) {
  bool family_is_busy = false;
  for (Process& process : table_.processes()) {
    if (!process.met) process.newcomer = process.late || state_.others_told_at != never;
    process.met = true;
    family_is_busy = family_is_busy || (in_family(process) && !process.deaf());
  }
  shells_.survey(state_.terms.patient ? state_.terms.group : 0, now);
  tell_side(true, now);
  if (others_are_due(family_is_busy, now)) tell_side(false, now);

  Micros limit = table_.processes().empty() ? after(state_.last_signal_at, config_.drain) : 0;
  for (const Process& process : table_.processes()) limit = std::max(limit, limit_of(process, now));
  return limit;
}

bool Drain::ready_to_tell(Process& process, Micros now) {
  if (process.told() || !(process.orphan() || (process.above != nullptr && process.above->deaf()))) return false;
  if (!process.late) return true;
  // Born after its group was told, it is likely the very work of stopping.
  if (process.due_at == never) process.due_at = after(now, config_.drain);
  step_at(process.due_at, now);
  return now >= process.due_at;
}

bool Drain::is_due(Process& process, bool family, Micros now) {
  return process.in_group->chosen ? !process.told() : in_family(process) == family && ready_to_tell(process, now);
}

void Drain::tell_side(bool family, Micros now) {
  const int signal = family ? state_.terms.family_signal : SIGTERM;
  for (Process& process : table_.processes()) {
    Group& group = *process.in_group;
    const bool on_this_side = in_family(process) == family;
    if (process.told() || process.waits_for_jobs()) group.partly_told = true;
    if (on_this_side && config_.signals_groups() && group.told_at == never && ready_to_tell(process, now)) {
      group.chosen = true;
    }
  }
  for (Group& group : table_.groups()) {
    if (!group.chosen || group.told_at != never) continue;
    group.told_at = now;
    group.swept = group.whole && !group.partly_told;
    if (group.swept) send_and_wake(-group.id, signal, out_);
  }
  for (Process& process : table_.processes()) {
    const Group& group = *process.in_group;
    if (is_due(process, family, now) && !process.waits_for_jobs()) {
      mark_told(process, now);
      state_.last_signal_at = now;
      if (process.group == state_.terms.group) state_.group_told_at = now;
      if (!group.chosen || !group.swept) send_and_wake(process.pid, signal, out_);
      if (process.no_permission) out_.say(Notice::no_permission, 0, &process);
    }
  }
  end_shells(family, now);
}

// Last, when everyone whom a sweep has reached is marked as told.
void Drain::end_shells(bool family, Micros now) {
  for (Process& process : table_.processes()) {
    if (process.waits_for_jobs() && is_due(process, family, now)) shells_.tell_jobs(process, now);
    if (process.shell != Shell::interactive) continue;
    const Process* member = &process;
    while (family && member != nullptr && !in_family(*member)) member = member->above;
    if (member != nullptr) shells_.hang_up(process, now);
  }
}

Micros Drain::limit_of(const Process& process, Micros now) const {
  if (state_.terms.patient && in_family(process) && !process.deaf()) return never;
  if (process.sheltering && process.jobs_told_at != never) return after(now + 1, config_.drain);
  if (process.above != nullptr && (process.newcomer || !process.told())) return 0;  // its parent's limit covers it
  const Micros told_at = process.told() ? process.told_at : process.due_at;
  const Micros limit = after(told_at == never ? now + 1 : told_at, config_.drain);
  // Or an endless supply of new processes would mean an endless drain.
  return process.newcomer ? std::min(limit, after(after(state_.horizon, config_.drain), config_.drain)) : limit;
}

// Without /proc there are two addresses: the command's group and, for PID 1, everyone.
Micros Drain::tell_blind(bool has_deadline, Micros now) {
  const Terms& terms = state_.terms;
  if (terms.group != 0) {
    if (state_.group_told_at == never) {
      send_and_wake(-terms.group, terms.family_signal, out_);
      table_.note_blind_sweep(terms.group, now);
      state_.group_told_at = state_.last_signal_at = now;
    }
    if (terms.patient || has_deadline) return never;
    // "Everyone" would tell the group again, so the group has to go before the others can have their turn.
    const Micros limit = after(state_.group_told_at, config_.drain);
    step_at(limit, now);
    if (now >= limit) {
      out_.say(Notice::killing);
      out_.signal(-terms.group, SIGKILL);
      state_.terms.group = 0;
    }
    return never;
  }
  if (state_.others_told_at == never) {
    state_.others_told_at = state_.last_signal_at = now;
    if (table_.self().is_init() && !table_.anyone_told_outside(0)) {
      send_and_wake(ProcessTable::everyone, terms.heirs ? terms.family_signal : SIGTERM, out_);
      table_.note_blind_sweep(ProcessTable::everyone, now);
    }
  }
  if (terms.heirs && terms.patient && table_.presence.children && table_.self().is_init()) return never;
  return after(state_.last_signal_at, config_.drain);
}

bool Drain::kill_round(Micros now) {
  state_.last_signal_at = state_.killing_since;
  if (now >= state_.killing_since + kill_wait) return true;
  step_at(state_.killing_since + kill_wait, now);
  if (!table_.has_proc()) {
    const Pid target = table_.self().is_init() && !table_.narrowed() ? ProcessTable::everyone : -state_.terms.group;
    if (target != 0) out_.signal(target, SIGKILL);
    return target == 0;
  }
  kill_everyone_seen();
  return std::ranges::all_of(table_.processes(), [](const Process& process) { return process.no_permission; });
}

void Drain::kill_everyone_seen() {
  for (Process& process : table_.processes()) {
    if (!process.killed) out_.say(Notice::killed, 0, &process);
    process.killed = true;
    // A group is hit at once, so nobody in it can fork out from under the signal.
    Group& group = *process.in_group;
    out_.signal(group.whole ? -group.id : process.pid, SIGKILL);
    group.whole = false;
  }
}

}  // namespace podinit
