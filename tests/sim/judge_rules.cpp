// When each process is to get the signal: the numbered rules of the manual, and the sentences that follow them.
#include <algorithm>

#include "sim/judge.h"

namespace sim {
namespace {

Due sooner(const Due& a, const Due& b) { return b.at < a.at ? b : a; }
Due later(const Due& a, const Due& b) { return b.at > a.at ? b : a; }

}  // namespace

bool Judge::is_at_once() const {
  return config_.signal_to == SignalTo::group_all || (config_.head_start == 0 && config_.signal_to != SignalTo::child);
}

bool Judge::is_drained(bool work) const { return (!requested_ && !run_.timed_out) || (!work && config_.drain_given); }

Micros Judge::head_start_end(const Seen& one) const {
  const Micros from = side_of(one).begins_at;
  const Micros grace = config_.grace.value_or(run_.timed_out ? config_.drain : never);
  Micros length = is_at_once() ? 0 : config_.head_start.value_or(std::min(5 * second, grace / 2));
  if (is_drained(one.work) && length != never) length = std::min(length, config_.drain / 2);
  if (!config_.head_start && after(from, length) >= run_.deadline) {
    length = std::max(run_.deadline - from, Micros{0}) / 2;
  }
  return after(from, length);
}

bool Judge::head_start_reaches(const Seen& one) const {
  const Seen* top = &one;
  while (top->elder != nullptr) top = top->elder;
  const bool counts_as_given = config_.head_start || is_at_once() || is_drained(one.work);
  return counts_as_given && config_.signal_to != SignalTo::child && one.group == top->group;
}

Micros Judge::last_call() const {
  if (run_.deadline == never || config_.head_start == never) return never;
  return std::max(run_.deadline - 2 * second, run_.work.begins_at / 2 + run_.deadline / 2);
}

Due Judge::as_newcomer(const Seen& one) const {
  if (!one.is_orphan()) return {never, "rule 3: the work of stopping gets none while its parent lives"};
  const Seen* parent = one.elder;
  if (parent != nullptr && has_signal(parent->got, signal_for(*parent)) && !has_handler(*parent) &&
      !is_immune(*parent)) {
    return {one.orphaned_at(), "rule 3: the child of one that died of the signal gets it at once"};
  }
  return {one.orphaned_at() + config_.drain, "rule 3: the work of stopping gets it --drain after its parent's end"};
}

Due Judge::as_orphan(const Seen& one) const {
  const Micros from = side_of(one).begins_at;
  Due due{std::max(from, one.orphaned_at()), "rule 5: an orphan gets it at once"};
  const Seen* script = one.elder;
  if (script == nullptr) return due;
  const auto is_of_foreground = [&](const Seen& other) {
    const Seen* top = &other;
    while (top != nullptr && top->elder != script) top = top->elder;
    return top != nullptr && top->was_foreground && is_stopping(other);
  };
  if (!one.was_foreground && anyone(is_of_foreground)) {
    due = later(due, {head_start_end(one), "rule 5: a background job waits for the foreground command"});
  }
  const bool has_run = one.running || one.sleeps != one.at_request.sleeps || has_signal(one.pending, signal_for(one));
  if (has_trap(*script) && has_handler(one) && has_run) {
    due = later(due, {std::min(head_start_end(one), from + 5 * second), "rule 5: one that a trap may have told waits"});
  }
  return due;
}

Due Judge::by_parent(const Seen& one) const {
  if ((one.program == Program::idler || one.is_interactive()) && is_stuck_behind(one)) {
    return {one.elder->signalled_at, "rule 6: an idler behind a trap gets it at once"};
  }
  if (one.newcomer) return as_newcomer(one);
  if (one.is_orphan()) return as_orphan(one);
  const Seen& parent = *one.elder;
  if (parent.turn_at != never && (parent.got == 0 || ignores_it(parent))) {
    return {parent.turn_at, "rule 5: the child of one that ignores the signal gets it at once"};
  }
  const Micros end = head_start_end(one);
  if (is_stuck_behind(one) && is_server(one)) {
    return {end, "rule 7: a server behind a trap gets it after the head start"};
  }
  if (is_in_reach(one) && only_idles(one)) return {end, "rule 7: an idler gets it after the head start"};
  if (one.is_interactive()) return {end, "an interactive shell's turn comes after the head start"};
  if (head_start_reaches(one)) return {end, "a head start that was given ends for the whole group"};
  return {never, "rule 8: any other process waits for its parent's end"};
}

Due Judge::settled(const Seen& one, const Due& turn) const {
  if (now() < turn.at || !one.running || !one.handles(signal_for(one))) return turn;
  if (one.in_gap) {
    const Due executed{one.start_time() + 500 * millisecond, "no signal is swallowed between fork and exec"};
    if (now() < executed.at) return executed;
  }
  return one.is_script() ? Due{turn.at + 20 * millisecond, "a signal waits for a running script with a trap"} : turn;
}

Due Judge::by_rules(const Seen& one) const {
  const Micros from = side_of(one).begins_at;
  if (from == never) return {never, "bystanders wait for the work"};
  if (now() < from) return {from, "what the command leaves may first end unasked"};
  if (has_had_it(one)) return {never, "each process gets the signal once"};
  if (one.pid == run_.command) return {from, "rule 1: the command gets it at once"};
  if (one.handler_gone_at != never) return {never, "rule 2: one that has removed its handler gets none"};
  Due due = by_parent(one);
  if (!one.newcomer || one.start_time() + start_time_step <= last_call()) {
    due = sooner(due, {last_call(), "all who have had no signal get a last call"});
  }
  if (one.unfed_at != 0) due = later(due, {after(one.unfed_at, tenth), "rule 4: a log filter outlives its writers"});
  return due;
}

bool Judge::is_settling(const Seen& one) const {
  const Due turn = by_rules(one);
  return one.turn_at == never && turn.at <= now() && now() < settled(one, turn).at;
}

Due Judge::in_order(const Seen& one) const {
  const auto is_settling_command = [&](const Seen& other) { return other.pid == run_.command && is_settling(other); };
  if (one.work && one.pid != run_.command && anyone(is_settling_command)) {
    return {never, "the rest of the work waits with the command"};
  }
  for (const Seen* below = &one; !below->is_orphan() && below->handler_gone_at == never; below = below->elder) {
    if (below->elder->turn_at != never) break;
    if (is_settling(*below->elder)) return {never, "those below a running script wait with it"};
  }
  return settled(one, by_rules(one));
}

Micros Judge::time_for_jobs(const Seen& one) const {
  Micros longest = 0;
  for (const Seen* job : present_) {
    const bool can_save = job->at_request.handles(SIGTERM) && !ignores_it(*job) && !(job->suspended && job->resumed);
    if (job->gone() || job->newcomer || !can_save || !job->descends_from(one)) continue;
    longest = std::max(longest, run_.deadline == never && has_limit(*job) ? config_.drain : never);
  }
  return longest;
}

bool Judge::shelters_jobs(const Seen& one) const {
  const bool would_die = !one.at_request.handles(SIGTERM) && !one.discards(SIGTERM) && !one.no_permission;
  return one.has_terminal && one.group == one.session && one.pid != run_.command && would_die && one.jobs_have > 0;
}

// Such a turn shows only by the signals of those below. Within a round, a signal tells of none but its own elders'.
void Judge::note_put_off_turns(const Seen* below) {
  for (Seen* one : present_) {
    if (below != nullptr && one != below && !below->descends_from(*one)) continue;
    if (one->turn_at != never || is_spared(*one) || !shelters_jobs(*one) || in_order(*one).at > now()) continue;
    one->turn_at = now();
    (one->work ? run_.work : run_.bystanders).outlived = true;
  }
}

Due Judge::turn_of(const Seen& one) const {
  if (one.hung_up_at != never) {
    const bool is_idle = !one.no_permission && !anyone([&](const Seen& job) { return job.elder == &one; });
    return {is_idle ? one.hung_up_at + 250 * millisecond : never, "an idle shell gets SIGHUP again"};
  }
  if (one.turn_at == never || now() < side_of(one).begins_at) return in_order(one);
  const bool waits = one.is_interactive() || (shelters_jobs(one) && !has_had_it(one));
  return waits ? Due{after(one.turn_at, one.jobs_have), "a shell's jobs get their time before SIGHUP"} : in_order(one);
}

}  // namespace sim
