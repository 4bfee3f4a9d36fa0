#include "stop/rules.h"

namespace podinit {
namespace {

// readline can take a SIGHUP just before it blocks, and then not act on it until the next key.
constexpr Micros hang_up_again_after = 250 * millisecond;
// For a running script to go to sleep: its trap cannot run until a child that it is about to fork has ended.
constexpr Micros longest_settling = 20 * millisecond;
// What a script may take before its main command, however short its life has been.
constexpr Micros script_start_up = 250 * millisecond;
// A program that takes its signals by sigwait or signalfd has one blocked and pending until its thread gets a CPU.
constexpr Micros time_to_take_signal = second;

Verdict later_of(Verdict one, Verdict other) { return other.at > one.at ? other : one; }

bool has_trap(const Record& process, const Terms& terms) {
  return process.seen.is_script() && process.handled(signal_for(process, terms));
}

bool keeps_blocked(const Record& process, int signal) {
  return has_signal(process.sent & process.before.blocked & process.seen.pending, signal) &&
         process.seen_at >= process.signalled_at + time_to_take_signal;
}

// Its script has taken the signal, and sleeps where it did, behind the same foreground command.
bool keeps_trap_stuck(const Record& process, const Record& script, const Terms& terms) {
  const bool has_taken_it =
      script.seen_at > script.signalled_at && script.seen.state == 'S' && script.seen.pending == 0;
  const bool same_place = script.before.waits_at == 0 || script.before.waits_at == script.seen.waits_at;
  const bool same_command = process.seen.foreground && process.met_at <= script.turn_at;
  return has_trap(script, terms) && has_taken_it && same_place && same_command;
}

bool is_server(const Record& process, const Side& side) {
  const Micros script_before_it = process.seen.started - process.parent->seen.started;
  const bool for_most_of_its_life = script_before_it <= side.begins_at - process.seen.started + script_start_up;
  return process.standing.listens || (for_most_of_its_life && process.standing.has_handler);
}

Verdict turn_of_newcomer(const Record& process, const Terms& terms) {
  const Record* parent = process.parent;
  if (!process.orphan()) return {never, Reason::work_of_stopping};
  if (parent == nullptr) return {terms.drain_from(process.met_at), Reason::left_behind};
  const int signal = signal_for(*parent, terms);
  const bool died_of_it = has_signal(parent->sent, signal) && !parent->handled(signal) && !cannot_get(*parent, signal);
  return died_of_it ? Verdict{parent->ended_at, Reason::parent_ended}
                    : Verdict{terms.drain_from(parent->ended_at), Reason::left_behind};
}

Verdict turn_of_orphan(const Record& process, const Side& side, const Terms& terms) {
  const Record* parent = process.parent;
  const int signal = signal_for(process, terms);
  Verdict turn{std::max(side.begins_at, parent != nullptr ? parent->ended_at : process.met_at),
               process.seen.parent_pid == 0 ? Reason::exec_session : Reason::parent_ended};
  if (parent != nullptr && !process.foreground && parent->standing.foreground_at_work) {
    turn = later_of(turn, {side.head_start_ends_at(), Reason::serves_foreground});
  }
  const Facts& seen = process.seen;
  const bool has_run = seen.busy() || seen.sleeps != process.before.sleeps || has_signal(seen.pending, signal);
  if (parent == nullptr || !has_trap(*parent, terms) || !process.handled(signal) || !has_run) return turn;
  // If it has not had the signal, nothing ends this wait early. So a long head start does not lengthen it.
  return later_of(turn, {side.begins_at + std::min(side.head_start, usual_head_start), Reason::may_have_had_it});
}

// The table of the man page, row by row, but for the log filters.
Verdict turn_of(const Record& process, const Terms& terms) {
  const Facts& seen = process.seen;
  const Record* parent = process.parent;
  const Side& side = process.side(terms);
  const Micros head_start_end = side.head_start_ends_at();
  const bool in_reach = terms.passes_command() && process.standing.below_shells && !process.orphan();
  const bool behind_trap = in_reach && keeps_trap_stuck(process, *parent, terms);

  if (seen.pid == terms.command) return {side.begins_at, Reason::command};
  if (has_signal(process.before.caught & ~seen.caught, signal_for(process, terms))) return {never, Reason::passed_on};
  if (behind_trap && (seen.program == Program::idler || seen.is_interactive())) {
    return {parent->signalled_at, Reason::idler_behind_trap};
  }
  if (process.late) return turn_of_newcomer(process, terms);
  if (process.orphan()) return turn_of_orphan(process, side, terms);
  if (parent->had_turn() && (parent->sent == 0 || ignores(*parent, terms))) {
    return {parent->turn_at, Reason::parent_ignores};
  }
  if (behind_trap && is_server(process, side)) return {head_start_end, Reason::server_behind_trap};
  if (in_reach && only_idles(process, terms)) return {head_start_end, Reason::idler};
  // No parent can stop an interactive shell by passing the signal on.
  if (seen.is_interactive()) return {head_start_end, Reason::interactive_shell};
  if (side.times_group && seen.group == process.first_group) return {head_start_end, Reason::head_start_ended};
  return {never, behind_trap ? Reason::job_behind_trap : Reason::left_to_parent};
}

// An interactive shell passes its SIGHUP on to its jobs, so it gets that once they have saved.
Verdict hang_up(const Record& shell) {
  const Micros limit = shell.standing.jobs_limit;
  const Reason reason = limit > 0 ? Reason::jobs_are_saving : Reason::interactive_shell;
  if (shell.hung_up_at == never) return {after(shell.turn_at, limit), reason, SIGHUP};
  const bool idle = shell.standing.first_child == nullptr && !shell.seen.busy() && !shell.seen.no_permission;
  return {idle ? shell.hung_up_at + hang_up_again_after : never, Reason::has_had_it, SIGHUP};
}

// The kernel sends SIGHUP to the foreground job when the leader of a terminal's session ends. A wrapper below the
// leader counts too, since the leader goes on, and ends, as soon as that has.
bool holds_terminal_for_jobs(const Record& process, const Terms& terms) {
  const Facts& seen = process.seen;
  return seen.has_terminal && seen.group == seen.session && seen.session != 0 && seen.pid != terms.command &&
         !process.handled(SIGTERM) && !cannot_get(process, SIGTERM) && process.standing.jobs_limit > 0;
}

Micros settles_at(const Facts& process, int signal, Micros turn, Micros now) {
  if (now < turn || !process.busy() || !has_signal(process.caught, signal)) return 0;
  const Micros executed_by = is_forking(process, now) ? process.started + longest_exec : 0;
  return std::max(executed_by, process.is_script() ? turn + longest_settling : 0);
}

// If its child ended first, a script would go on without its trap. And a signal to the group would be the child's
// second, also if the command's tree has lost it meanwhile.
bool is_below_unsettled(const Record& process, const Terms& terms) {
  if (process.orphan()) return process.is_work && process.seen.pid != terms.command && terms.command_settles;
  if (process.parent->had_turn()) return false;
  return process.parent->reason == Reason::settling || process.parent->reason == Reason::after_its_parent;
}

}  // namespace

Verdict decide(const Record& process, const Terms& terms) {
  const int signal = signal_for(process, terms);
  const SignalSet enough = signal_bit(signal) | signal_bit(SIGTERM) | signal_bit(terms.seen_signal);
  if (terms.now < process.side(terms).begins_at) return {never, Reason::after_the_work};
  if (process.seen.is_interactive() && process.had_turn()) return hang_up(process);
  if ((process.sent & enough) != 0) return {never, Reason::has_had_it};
  Verdict turn = turn_of(process, terms);
  if (turn.reason == Reason::passed_on) return turn;
  if (is_below_unsettled(process, terms)) return {never, Reason::after_its_parent};
  const Micros last_call = terms.last_call_at();
  const bool is_called = !process.late || process.seen.started + start_time_step <= last_call;
  if (is_called && last_call < turn.at) turn = {last_call, terms.now < last_call ? turn.reason : Reason::last_call};
  if (turn.reason != Reason::command && process.input_ended_at != 0) {
    turn = later_of(turn, {after(process.input_ended_at, linger), Reason::log_filter});
  }
  turn = later_of(turn, {settles_at(process.seen, signal, turn.at, terms.now), Reason::settling});
  if (!holds_terminal_for_jobs(process, terms)) return {turn.at, turn.reason, signal};
  if (!process.had_turn()) return {turn.at, turn.reason, 0};
  return {after(process.turn_at, process.standing.jobs_limit), Reason::jobs_are_saving, signal};
}

Micros limit_of(const Record& process, const Verdict& verdict, const Terms& terms) {
  if (verdict.reason == Reason::after_the_work || has_no_limit(process, terms)) return never;
  if (verdict.reason == Reason::passed_on) return terms.drain_from(process.masks_changed_at);
  if (verdict.reason == Reason::has_had_it) return terms.drain_from(process.signalled_at);
  return verdict.at == never ? 0 : terms.drain_from(verdict.at);
}

int signal_for(const Record& process, const Terms& terms) {
  return process.discards(process.side(terms).signal) ? SIGTERM : process.side(terms).signal;
}

bool cannot_get(const Record& process, int signal) {
  return process.seen.no_permission || process.seen.is_interactive() || process.discards(signal);
}

// One that has blocked the signal for a critical section may yet take it.
bool ignores(const Record& process, const Terms& terms) {
  const int signal = signal_for(process, terms);
  return cannot_get(process, signal) ||
         (keeps_blocked(process, signal) && terms.command == 0 && terms.now >= terms.drain_from(process.signalled_at));
}

bool is_at_work(const Record& process, const Terms& terms) {
  return !ignores(process, terms) && !process.standing.of_deaf_parent && !process.standing.fed;
}

bool has_no_limit(const Record& process, const Terms& terms) {
  const int signal = signal_for(process, terms);
  if (cannot_get(process, signal) || keeps_blocked(process, signal) || process.standing.of_deaf_parent) return false;
  return terms.waits_for_all() || (terms.waits_for_descendants && process.seen.origin == Origin::descendant) ||
         (terms.waits_for_group && process.is_work && terms.group != 0 && process.seen.group == terms.group);
}

bool only_idles(const Record& process, const Terms& terms) {
  const bool runs_only_idlers = process.standing.first_child != nullptr && !process.standing.runs_non_idler;
  return process.seen.is_idler() || (process.seen.is_script() && !has_trap(process, terms) && runs_only_idlers &&
                                     process.seen.written == process.before.written);
}

}  // namespace podinit
