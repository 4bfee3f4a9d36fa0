// Rule 5. A shell runs its trap only when its foreground command has ended, and an idler or a server never ends.
#include "stop/rules.h"

namespace podinit {
namespace {

// Its script has taken the signal, and sleeps where it did, behind the same foreground command.
bool keeps_trap_from_running(const Record& process, const Terms& terms) {
  if (process.orphan() || !process.seen.foreground) return false;
  const Record& script = *process.parent;
  const bool has_taken_it = script.seen_at > script.signalled_at && script.seen.state == 'S' &&
                            !has_signal(script.seen.pending, script.signal(terms));
  const bool same_place = script.at_signal.waits_at == 0 || script.at_signal.waits_at == script.seen.waits_at;
  return script.has_trap(terms) && has_taken_it && same_place && process.met_at <= script.turn_at;
}

// A script that has had no signal from podinit may have had it from its parent.
bool may_be_of_trap(const Record& process, const Terms& terms) {
  const Record* script = process.parent;
  return process.late && script != nullptr && script->has_trap(terms) &&
         !(script->had_turn() && process.met_at <= script->turn_at);
}

// An older gVisor gives every start time as 0.
Micros age_at(const Record& process, Micros time) {
  return std::max(time - (process.seen.started != 0 ? process.seen.started : process.met_at), Micros{0});
}

// An idler in a pipeline with a real program is not what keeps the trap waiting, and may hold that program's stdin
// open.
bool is_idler_to_cut(const Record& process, const Side& side) {
  const Record& script = *process.parent;
  return process.seen.idles_beyond(age_at(process, script.signalled_at) + side.short_head_start()) &&
         !script.standing.foreground_works;
}

// The parent goes first, and gets the time to act: a script would run its next command if its `sleep` ended early.
bool is_next_of_the_idle(const Record& process, const Terms& terms) {
  const bool after_parent = process.orphan() || process.parent->seen_at > process.parent->signalled_at;
  return terms.only_idlers_left && after_parent && !process.standing.fed;
}

}  // namespace

// A scan is no snapshot, so a script counts only if it has slept since the last one: it has no child that was missed.
bool only_passes_time(const Record& process, const Terms& terms) {
  const Facts& seen = process.seen;
  const Standing& standing = process.standing;
  if (seen.is_script()) return !process.late && process.still && (standing.first_child != nullptr || standing.fed);
  if (seen.program == Program::sleep && may_be_of_trap(process, terms)) return false;
  if (seen.idles_beyond(process.side(terms).short_head_start())) return true;
  return standing.fed && seen.waits_on_pipe && !has_signal(process.program_at_first().handled(), SIGTERM);
}

std::optional<Verdict> rule_5_stuck_script(const Record& process, const Terms& terms) {
  if (!terms.passes_command() || !process.standing.below_trap) return std::nullopt;
  const Side& side = process.side(terms);
  const bool is_in_the_way = keeps_trap_from_running(process, terms);
  if (is_in_the_way && (is_idler_to_cut(process, side) || process.seen.is_interactive())) {
    return Verdict{side.begins_at, Reason::idler_behind_trap};
  }
  if (is_in_the_way && process.standing.listens) return Verdict{side.head_start_ends_at(), Reason::server_behind_trap};
  if (is_next_of_the_idle(process, terms)) return Verdict{side.head_start_ends_at(), Reason::only_idlers_left};
  if (is_in_the_way) return Verdict{never, Reason::job_behind_trap};
  return std::nullopt;
}

}  // namespace podinit
