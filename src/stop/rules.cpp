#include "stop/rules.h"

#include <algorithm>

namespace podinit {
namespace {

// readline can take a SIGHUP just before it blocks, and then not act on it until the next key.
constexpr Micros hang_up_again_after = 250 * millisecond;

// The table of the man page: when an untouched process's turn comes. The first row that fits decides.
Step turn_of(const Process& process, const Side& side, const Stop& stop) {
  const Step at_once{stop.now};
  const Step after_head_start{after(side.begins_at, side.head_start), 0, side.head_start > 0};
  const SignalTo mode = stop.config->signal_to;
  const Process* parent = process.parent;
  const bool orphan = process.orphaned_at != never;

  if (process.born_after_request) {
    if (orphan) return {after(std::min(process.orphaned_at, side.originals_gone_at), stop.config->drain)};
    return parent != nullptr && parent->born_after_request && parent->sent_at == stop.now ? at_once : Step{};
  }
  // Its parent may have passed the signal on just before it ended: if so, its handler may be about to go.
  if (orphan && stop.saving && process.busy() && has_signal(process.handled_before, side.signal)) {
    return {after(process.orphaned_at, linger)};
  }
  if (orphan || process.writer_signalled) return at_once;
  if (parent == nullptr) return {};

  const bool parents_turn_came = parent->stop != StopState::untouched;
  if (parent->stop == StopState::deferred || (parents_turn_came && ignores(*parent, side.signal))) return at_once;
  // With job control, a background job does not ignore SIGINT, but has a group of its own.
  const bool own_job = process.group != parent->group && process.session == parent->session && !process.interactive();
  if (mode != SignalTo::child && parents_turn_came && parent->shell == Shell::script &&
      (process.interactive() || !has_signal(process.handled_before, side.signal)) &&
      !has_signal(process.ignored_before, SIGINT)) {
    return own_job ? after_head_start : at_once;
  }
  // No parent can stop an interactive shell by passing the signal on.
  if (process.interactive()) return after_head_start;
  if (mode == SignalTo::child || (mode == SignalTo::automatic && parent->shell == Shell::no)) return {};
  const bool with_parent = side.head_start == 0 && parents_turn_came && process.group == parent->group;
  return process.main_group || with_parent ? after_head_start : Step{};
}

}  // namespace

bool ignores(const Process& process, int signal) {
  return process.no_permission || process.interactive() || has_signal(process.ignored_before, signal);
}

bool is_forking(const Process& process, Micros now) {
  return process.forked && process.busy() && has_signal(process.caught, SIGTERM) &&
         now < process.started + 500 * millisecond;
}

Step next_step(const Process& process, const Stop& stop) {
  const Side& side = stop.side_of(process);
  if (stop.now < side.begins_at || process.stop == StopState::killed) return {};
  if (process.stop == StopState::untouched && process.pid == stop.command) return {stop.now, side.signal};
  if (process.stop != StopState::untouched && process.interactive()) {
    if (process.hung_up_at == never) return process.waits_for_jobs ? Step{} : Step{stop.now, SIGHUP};
    const bool idle = process.first_child == nullptr && !process.busy() && !process.no_permission;
    return idle ? Step{process.hung_up_at + hang_up_again_after, SIGHUP} : Step{};
  }
  if (process.stop == StopState::signalled || is_forking(process, stop.now)) return {};

  Step step{stop.now, side.signal};
  if (process.stop == StopState::untouched) {
    step = turn_of(process, side, stop);
    step.signal = process.waits_for_jobs && !process.interactive() ? 0 : side.signal;
  } else if (process.waits_for_jobs) {
    return {};
  } else if (process.sent != 0 && process.sent != SIGTERM) {
    const Micros wait = side.head_start == never ? stop.config->drain : side.head_start;
    step = {after(side.begins_at, wait), SIGTERM, wait > 0};
  }
  // A log filter outlives its writers, whatever else says.
  if (process.input_ended_at != 0 && after(process.input_ended_at, linger) > step.at) {
    step = {after(process.input_ended_at, linger), step.signal};
  }
  return step;
}

bool has_no_deadline(const Process& process, const Stop& stop) {
  if (ignores(process, SIGTERM) || process.bounded) return false;
  if (stop.no_deadline_for_left && process.origin == Origin::descendant) return true;
  return stop.no_deadline && process.role == Role::work && (stop.in_group(process) || !stop.config->drain_given);
}

Micros limit_of(const Process& process, const Stop& stop) {
  const bool waits = process.stop < StopState::signalled && process.hung_up_at == never;
  if (waits && process.input_ended_at == never) {
    return process.sent == 0 ? 0 : after(process.sent_at, stop.config->drain);
  }
  if (has_no_deadline(process, stop)) return never;
  if (!waits) return after(process.sent_at, stop.config->drain);
  const Micros due_at = next_step(process, stop).at;
  if (due_at != never) return after(std::max(due_at, stop.now), stop.config->drain);
  const bool is_parents_to_stop = process.parent != nullptr && process.stop == StopState::untouched &&
                                  (process.born_after_request || !is_forking(process, stop.now));
  return is_parents_to_stop ? 0 : after(stop.now + 1, stop.config->drain);
}

}  // namespace podinit
