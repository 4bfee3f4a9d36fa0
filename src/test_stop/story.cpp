#include "test_stop/story.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace podinit {

void Story::use_storage(std::span<std::byte> storage) {
  actors = Vector(carve<Actor>(storage, most_actors));
  moments = Vector(carve<Moment>(storage, 4 * most_actors));
}

// A scan may show an end before podinit reaps it, but after that the pid is free.
Actor* Story::find(Pid pid) const {
  for (Actor* actor = actors.end(); actor != actors.begin();) {
    if ((--actor)->facts.pid == pid) return actor->end ? nullptr : actor;
  }
  return nullptr;
}

Actor* Story::add(const Facts& facts) {
  return actors.push({facts, find(facts.parent_pid), signal}) ? actors.end() - 1 : nullptr;
}

void Story::note(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) {
  if (requested_at == never) return;
  if (terms.group != 0) command_group = terms.group;
  const bool at_request = process.at_request;
  const bool is_killed = notice == StopNotice::killed;
  const bool is_signalled = notice == StopNotice::signalled;
  Actor* actor = find(process.seen.pid);
  if (actor != nullptr && actor->has_ended) actor = nullptr;
  const bool has_room = actors.size() < most_actors - kept_for_faults;
  if (actor == nullptr && (is_killed || (has_room && (at_request || is_signalled)))) actor = add(process.seen);
  if (actor == nullptr) return;
  actor->at_request = at_request;
  actor->is_command |= process.seen.pid == terms.command;
  actor->is_bystander = !process.is_work;
  if (const int meant = process.signal(terms)) actor->signal = meant;
  actor->handles = process.handled(actor->signal);
  actor->ignores = ignores(process, terms);
  actor->signalled = process.sent != 0 || is_signalled;
  actor->reason = process.reason;
  actor->left |= is_killed;
  if (is_killed) time_up_after = std::min(time_up_after, terms.now - requested_at);
  if (is_signalled) moments.push({terms.now - requested_at, actor, verdict.signal, verdict.reason});
}

// podinit hears of its own children at once, and of others by the next scan. One that no scan showed as an orphan is
// put before its parent's end.
void Story::note_gone(Actor& actor, Micros now) {
  if (std::exchange(actor.has_ended, true) || !moments.push({now - requested_at, &actor}) || actor.is_orphan) return;
  Moment* const last = moments.end() - 1;
  for (Moment* moment = last; moment != moments.begin() && (--moment)->actor != &actor;) {
    if (moment->actor != actor.parent || moment->signal != 0) continue;
    std::copy_backward(moment, last, last + 1);
    moment->actor = &actor;
    return;
  }
}

void Story::note_scan(const ProcessTable& table, Micros now) {
  if (requested_at == never) return;
  is_blind |= table.sight != Sight::whole;
  for (Actor& actor : actors) {
    const Process* process = table.find(actor.facts.pid);
    const bool lives = process != nullptr && process->started == actor.facts.started;
    if (lives) actor.is_orphan = actor.parent != nullptr && actor.parent->has_ended;
    if (!lives && table.sight == Sight::whole) note_gone(actor, now);
  }
}

void Story::note_reaped(const ChildChange& end, bool is_command, std::optional<Str> failed, Micros now) {
  if (is_command) command_status = end.status;
  if (requested_at == never) return;
  if (time_up_after != never) failed.reset();  // it may well fail for want of one that was killed
  Actor* actor = find(end.pid);
  if (actor == nullptr && failed) {
    Facts facts;
    facts.pid = end.pid;
    Text(facts.name).add(*failed);
    actor = add(facts);
  }
  has_failure |= failed.has_value();
  if (actor == nullptr) return;
  actor->failed = failed.has_value();
  actor->end = end;
  if (!std::exchange(actor->has_ended, true)) moments.push({now - requested_at, actor});
}

// The last process may have ended just before the scan, and then the kill finds nobody.
void Story::note_time_up(Micros now) {
  if (requested_at == never) return;
  if (!is_blind && std::ranges::all_of(actors, &Actor::has_ended)) return;
  time_up_after = std::min(time_up_after, now - requested_at);
  for (Actor& actor : actors) actor.left |= !actor.has_ended;
}

}  // namespace podinit
