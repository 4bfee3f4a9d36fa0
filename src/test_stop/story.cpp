#include "test_stop/story.h"

#include <algorithm>

#include "base/text.h"

namespace podinit {

void Story::use_storage(std::span<std::byte> storage) {
  actors = Vector(carve<Actor>(storage, most_actors));
  moments = Vector(carve<Moment>(storage, 4 * most_actors));
  expectations = Vector(carve<Expectation>(storage, Config::most_targets));
}

// A scan may show an end before podinit reaps it, but after that the pid is free.
Actor* Story::find(Pid pid) const {
  for (Actor* actor = actors.end(); actor != actors.begin();) {
    if ((--actor)->facts.pid == pid) return actor->end ? nullptr : actor;
  }
  return nullptr;
}

Actor* Story::add(const Facts& facts) {
  Actor actor{facts, find(facts.parent_pid), signal};
  actor.is_command = facts.pid == command;
  actor.is_bystander = actor.parent != nullptr ? actor.parent->is_bystander : !actor.is_command;
  actor.by_exec = facts.origin == Origin::exec_session;
  return actors.push(actor) ? actors.end() - 1 : nullptr;
}

void Story::note_request(const ProcessTable& table, Pid command_pid, Micros now) {
  command = command_pid;
  requested_at = now;
  is_blind = table.sight != Sight::whole;
  for (const Process* process : table.tree) {
    if (!is_crowded()) add(*process)->at_request = true;
  }
}

void Story::note(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) {
  if (!has_begun()) return;
  const bool is_killed = notice == StopNotice::killed;
  const bool is_signalled = notice == StopNotice::signalled;
  Actor* actor = find(process.seen.pid);
  if (actor != nullptr && actor->has_ended()) actor = nullptr;
  if (actor == nullptr && (is_killed || (is_signalled && !is_crowded()))) actor = add(process.seen);
  if (is_killed) note_kill(terms.now);
  if (actor == nullptr) return;
  if (is_signalled && !actor->signalled) {
    const auto outputs = actor->facts.outputs;
    const bool foreground = actor->facts.foreground;
    actor->facts = process.before_signal();
    actor->facts.outputs = outputs;
    actor->facts.foreground = foreground;
    actor->signal = process.signal(terms);
    actor->signalled = true;
    actor->signalled_at = terms.now - requested_at;
  }
  actor->keeps_blocked = actor->signalled && ignores(process, terms);
  actor->reason = process.reason;
  actor->left |= is_killed;
  if (is_signalled) moments.push({terms.now - requested_at, actor, verdict.signal, verdict.reason});
}

// With no init, the kill at the command's end is the kernel's, and no time limit's.
void Story::note_kill(Micros now) {
  if (!as_no_init || !command_end) time_up_after = std::min(time_up_after, now - requested_at);
}

// podinit hears of its own children at once, and of others by the next scan. One that no scan showed as an orphan is
// put before its parent's end.
void Story::note_gone(Actor& actor, Micros now) {
  if (actor.has_ended()) return;
  actor.ended_at = now - requested_at;
  if (!moments.push({actor.ended_at, &actor}) || actor.is_orphan) return;
  Moment* const last = moments.end() - 1;
  for (Moment* moment = last; moment != moments.begin() && (--moment)->actor != &actor;) {
    if (moment->actor != actor.parent || moment->signal != 0) continue;
    std::copy_backward(moment, last, last + 1);
    moment->actor = &actor;
    return;
  }
}

void Story::note_scan(const ProcessTable& table, Micros now) {
  if (!has_begun() || table.last_pid != 0) return;  // such a scan shows only a part
  is_blind |= table.sight != Sight::whole;
  for (Actor& actor : actors) {
    const Process* process = table.find(actor.facts.pid);
    const bool lives = process != nullptr && process->started == actor.facts.started;
    if (lives) actor.is_orphan = actor.parent != nullptr && actor.parent->has_ended();
    if (!lives && table.sight == Sight::whole) note_gone(actor, std::max(now, requested_at));
  }
}

void Story::note_reaped(const ChildChange& end, bool is_command, std::optional<Str> failed, const Record* record,
                        Micros now) {
  if (is_command) command_end = end;
  if (!has_begun()) return;
  Actor* actor = find(end.pid);
  // What a trap starts may fail as a matter of course, as pgrep does. And any may fail for want of one that was killed.
  const bool was_there = actor != nullptr ? actor->at_request : is_blind || (record != nullptr && record->at_request);
  if (time_up_after != never || !(was_there || is_command)) failed.reset();
  if (actor == nullptr && failed) {
    Facts facts = record != nullptr ? record->seen : Facts{};
    facts.pid = end.pid;
    Text(facts.name).add(*failed);
    actor = add(facts);
    if (actor != nullptr) actor->is_bystander = record != nullptr && !record->is_work;
  }
  has_failure |= failed && (actor == nullptr || !actor->is_bystander);
  if (actor == nullptr) return;
  actor->failed = failed.has_value();
  actor->end = end;
  if (!actor->has_ended()) moments.push({actor->ended_at = now - requested_at, actor});
}

// The last process may have ended just before the scan, and then the kill finds nobody.
void Story::note_time_up(const ProcessTable& table, Micros now) {
  if (!has_begun() || (!is_blind && table.tree.empty())) return;
  note_kill(now);
  for (const Process* process : table.tree) {
    if (!is_crowded() && find(process->pid) == nullptr) add(*process);
  }
  for (Actor& actor : actors) actor.left |= !actor.has_ended();
}

void Story::note_expectation(bool is_up, Str words) {
  if (expectations.push({is_up})) Text((expectations.end() - 1)->words).add(words);
}

}  // namespace podinit
