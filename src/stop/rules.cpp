// Rules 1 to 4, and what the options add to them.
#include "stop/rules.h"

namespace podinit {
namespace {

Verdict later_of(Verdict one, Verdict other) { return other.at > one.at ? other : one; }

Verdict earlier_of(Verdict one, std::optional<Verdict> other) { return other && other->at <= one.at ? *other : one; }

// A handler that goes when nobody above has had the signal is no answer.
bool has_had_it_from_above(const Record& process, const Terms& terms) {
  if (!has_signal(process.program_at_first().caught & ~process.seen.caught, process.signal(terms))) return false;
  const Record* above = process.parent;
  while (above != nullptr && above->sent == 0) above = above->parent;
  return above != nullptr;
}

Verdict after_its_writers(const Record& process) {
  return {process.input_ended_at != 0 ? after(process.input_ended_at, linger) : 0, Reason::log_filter};
}

Verdict after_the_foreground(const Record& process, const Side& side) {
  const bool serves = process.parent != nullptr && !process.foreground && process.parent->standing.foreground_stopping;
  return {serves ? side.head_start_ends_at() : 0, Reason::serves_foreground};
}

// If the trap has not passed the signal on, nothing ends this wait early. So a long head start does not lengthen it.
Verdict after_its_scripts_trap(const Record& process, const Side& side, const Terms& terms) {
  const Facts& seen = process.seen;
  const int signal = process.signal(terms);
  const bool has_run = seen.busy() || seen.sleeps != process.at_first.sleeps || has_signal(seen.pending, signal);
  const bool may_have_it = process.parent != nullptr && process.parent->has_trap(terms) && process.handled(signal);
  return {may_have_it && has_run ? side.begins_at + side.short_head_start() : 0, Reason::passed_on};
}

// It is probably clean-up, unless its parent had no handler and merely forked before podinit's signal ended it.
Verdict after_its_time_for_clean_up(const Record& process, const Terms& terms) {
  const Record* parent = process.parent;
  const bool died_of_it =
      parent != nullptr && parent->sent != 0 && !parent->handled(parent->signal(terms)) && !ignores(*parent, terms);
  const Micros started = process.seen.started != 0 ? process.seen.started + start_time_step : process.met_at;
  return {died_of_it ? 0 : terms.drain_from(started), Reason::started_late};
}

Verdict rule_1_command(const Side& side) { return {side.begins_at, Reason::command}; }

Verdict rule_2_parent_lives() { return {never, Reason::left_to_parent}; }

Verdict rule_3_orphan_in_first_phase() { return {never, Reason::after_the_work}; }

// Daemons and exec sessions wait by their side's `begins_at`.
Verdict rule_4_orphan_in_second_phase(const Record& process, const Side& side, const Terms& terms) {
  Verdict turn{side.begins_at, process.seen.parent_pid == 0 ? Reason::exec_session : Reason::parent_ended};
  turn = later_of(turn, after_its_writers(process));
  if (process.late) return later_of(turn, after_its_time_for_clean_up(process, terms));
  turn = later_of(turn, after_the_foreground(process, side));
  return later_of(turn, after_its_scripts_trap(process, side, terms));
}

Verdict by_the_five_rules(const Record& process, const Side& side, const Terms& terms) {
  if (process.seen.pid == terms.command) return rule_1_command(side);
  const bool first_phase = terms.command_lives() && !process.standing.below_prompt;
  Verdict turn = rule_2_parent_lives();
  if (process.orphan()) {
    turn = first_phase ? rule_3_orphan_in_first_phase() : rule_4_orphan_in_second_phase(process, side, terms);
  }
  return earlier_of(turn, rule_5_stuck_script(process, terms));
}

// Signals that no parent has a say in. A log filter still goes after its writers.
Verdict past_the_parent(const Record& process, const Side& side, const Terms& terms) {
  Verdict turn = turn_on_terminal(process, terms).value_or(Verdict{});
  if (side.times_group && !process.late && process.seen.group == process.first_group) {
    turn = earlier_of({side.head_start_ends_at(), Reason::whole_group}, turn);
  }
  if (!process.late || process.seen.started + start_time_step <= terms.last_call_at()) {
    turn = earlier_of({terms.last_call_at(), Reason::last_call}, turn);
  }
  return later_of(turn, after_its_writers(process));
}

}  // namespace

Verdict decide(const Record& process, const Terms& terms) {
  const Side& side = process.side(terms);
  const int signal = process.signal(terms);
  if (terms.now < side.begins_at) return {never, Reason::after_the_work};
  if (process.seen.is_interactive() && process.had_turn()) return hang_up(process);
  if ((process.sent & (signal_bit(signal) | signal_bit(SIGTERM) | signal_bit(terms.seen_signal))) != 0) return {};
  if (process.seen.pid != terms.command && has_had_it_from_above(process, terms)) return {never, Reason::passed_on};

  Verdict turn = by_the_five_rules(process, side, terms);
  if (const Verdict other = past_the_parent(process, side, terms); other.at < turn.at) {
    turn = {other.at, terms.now < other.at ? turn.reason : other.reason};
  }
  if (turn.reason != Reason::command && is_forking(process.seen, terms.now) && process.handled(signal)) {
    turn = later_of(turn, {process.seen.started + longest_exec, Reason::settling});
  }
  turn.signal = signal;
  return sheltering_jobs(process, turn, terms);
}

}  // namespace podinit
