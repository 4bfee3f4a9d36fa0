#include "stop/stopper.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "stop/survey.h"

namespace podinit {

void Stopper::begin(const Terms& terms) {
  stop_.work_is = terms.work_is;
  stop_.work = terms.work;
  stop_.no_deadline = terms.no_deadline;
  seen_signal_ = terms.seen_signal;
  first_signal_ = terms.work.signal;
}

// Nobody but the command gets one signal twice. But an INT or a QUIT need not have meant a stop to everyone.
void Stopper::request_again(int signal) {
  further_requests_ |= signal_bit(signal);
  const int earlier = stop_.work.signal;
  if (signal == SIGTERM) stop_.work.signal = SIGTERM;
  for (Process& process : table_->processes()) {
    const bool had_enough = process.sent == SIGTERM || process.sent == SIGHUP || process.sent == SIGKILL ||
                            (process.sent == earlier && signal != SIGTERM);
    if (process.sent != 0 && !had_enough && process.pid != stop_.command) process.stop = StopState::untouched;
  }
}

bool Stopper::round(const Situation& situation, Micros now) {
  if (situation.drain_began_at != situation_.drain_began_at && situation_.drain_began_at == never) {
    killing_since_ = never;  // that was the command alone
  }
  situation_ = situation;
  stop_.now = now;
  next_round_ = never;
  if (!anyone_left()) return true;
  survey();
  if (killing_since_ == never && now < situation.deadline.value_or(never)) signal_those_due();

  const auto awaits_signal = [](const Process& p) { return p.role == Role::work && p.stop < StopState::signalled; };
  // Only podinit's children announce their end, so the rest are polled: closely after a signal, then less so.
  if (!in_hold() || (now < after(stop_.work.begins_at, stop_.config->drain) &&
                     std::ranges::any_of(table_->processes(), awaits_signal))) {
    const Micros quiet = now - std::max(last_signal_at_, stop_.work.begins_at);
    round_at(now + std::clamp(quiet / 4, millisecond, 50 * millisecond));
  }
  const Micros kill_at = situation.deadline.value_or(limit());
  round_at(kill_at);
  return (now >= kill_at || killing_since_ != never) && !in_hold() && kill_round();
}

bool Stopper::signals_whole_group() const { return stop_.config->signals_groups() && stop_.work.head_start == 0; }

// A signal to the group may reach a member that is no descendant of the command, and each one has to be recorded.
Scope Stopper::scope() const { return has_begun() && !surveyed_ && !signals_whole_group() ? Scope::work : Scope::all; }

bool Stopper::all_are_dying() const {
  const auto is_signalled = [](const Process& process) { return process.stop == StopState::signalled; };
  return sent_ != 0 && !stop_.saving && std::ranges::all_of(table_->processes(), is_signalled);
}

void Stopper::round_at(Micros time) {
  if (time > stop_.now) next_round_ = std::min(next_round_, time);
}

// A child that /proc does not show has just ended or is hidden. It is waited for either way.
bool Stopper::anyone_left() const {
  return std::ranges::any_of(table_->processes(), [&](const Process& process) { return concerns(process); }) ||
         (table_->presence().children && !situation_.only_leftovers);
}

void Stopper::survey() {
  const Presence& presence = table_->presence();
  stop_.command = presence.command;
  if (!surveyed_ || stop_.group != 0) stop_.group = presence.group;
  stop_.no_deadline_for_left = situation_.no_deadline_for_left;
  survey_processes(*table_, stop_, std::exchange(surveyed_, true) && !in_hold() && stop_.bystanders.begins_at == never);
  survey_jobs(*table_, stop_, situation_.deadline.has_value());
  survey_pipes(*table_, stop_);

  const int seen = std::exchange(seen_signal_, 0);
  for (Process& process : table_->processes()) {
    // Ignoring SIGINT alone may be the answer to it. Ignoring SIGQUIT too is how a shell starts a background job.
    const bool background = has_signal(process.ignored, SIGINT) && has_signal(process.ignored, SIGQUIT);
    const bool got_interrupt = stop_.in_group(process) && !background;
    if (seen == SIGQUIT ? process.got_quit : seen == SIGINT && got_interrupt) send(process, seen, true);
  }
}

// A script that is about to fork runs its trap only once that child has ended, so the child has to be in the scan.
bool Stopper::is_settled() const {
  return sent_ != 0 || stop_.now >= after(stop_.work.begins_at, 20 * millisecond) ||
         std::ranges::none_of(table_->processes(), [&](const Process& process) {
           const bool trap_waits = process.shell != Shell::no && process.busy() && has_signal(process.caught, SIGTERM);
           return process.role == Role::work && (trap_waits || is_forking(process, stop_.now));
         });
}

void Stopper::signal_those_due() {
  round_at(stop_.work.begins_at);
  if (!is_settled()) return;
  begin_bystanders();
  // First, since the kernel hangs up a group that is orphaned while a member is suspended.
  for (Process& process : table_->processes()) {
    const bool wanted = concerns(process) && stop_.now >= stop_.side_of(process).begins_at;
    if (wanted && process.suspended() && !std::exchange(process.resumed, true)) out_->signal(process.pid, SIGCONT);
  }
  signal_command();
  table_->for_each_parents_first([&](Process& process) {
    if (advance(process) && process.interactive()) advance(process);  // SIGHUP, if it has no jobs to wait for
  });
  note_signalled_writers(*table_);
}

// Once the work is gone or wholly ignores SIGTERM, or after --drain. kill(-1) would reach the work a second time.
void Stopper::begin_bystanders() {
  if (stop_.bystanders.begins_at != never || situation_.drain_began_at == never) return;
  const Config& config = *stop_.config;
  const bool work_goes_on = std::ranges::any_of(table_->processes(), [&](const Process& process) {
    return concerns(process) && process.role == Role::work && !ignores(process, SIGTERM) && !process.bounded &&
           process.input_ended_at != never && process.stop != StopState::killed;
  });
  const Micros longest = table_->has_proc() ? config.drain : never;
  const Micros at = after(situation_.drain_began_at, work_goes_on ? longest : std::min(linger, config.drain));
  round_at(at);
  if (stop_.now >= at) stop_.bystanders = {stop_.now, config.head_start_within_drain()};
}

// Each request goes to the command, or to its whole group where that gets it in one call.
void Stopper::signal_command() {
  SignalSet requests = std::exchange(further_requests_, 0);
  if (stop_.command == 0) return;
  const Process* command = table_->find(stop_.command);
  const bool whole_group = signals_whole_group() || (stop_.config->signals_groups() && !table_->has_proc());
  for (int signal = sent_ == 0 ? first_signal_ : 0; signal != 0 || requests != 0; signal = 0) {
    if (signal == 0) signal = std::countr_zero(requests) + 1;
    requests &= ~signal_bit(signal);
    sent_ |= signal_bit(signal);
    // The command is not reaped yet, so its pid can name nobody else, as a process or as a group.
    const Pid target = whole_group ? -stop_.group : stop_.command;
    out_->signal(target, signal);
    if (!table_->has_proc()) out_->signal(target, SIGCONT);
    for (Process& process : table_->processes()) {
      const bool swallowed = process.shell != Shell::no && is_forking(process, stop_.now);
      if (&process != command && (!whole_group || process.group != stop_.group || swallowed)) continue;
      send(process, signal, true);
      if (&process != command) process.killpg_sent = stop_.group;
    }
  }
}

// Takes the next step for this process, if that is due.
bool Stopper::advance(Process& process) {
  const Step step = concerns(process) ? next_step(process, stop_) : Step{};
  round_at(step.at);
  if (step.at > stop_.now) return false;
  if (step.by_head_start && step.signal != 0 && !std::exchange(said_head_start_, true)) {
    const StopNotice notice =
        process.stop == StopState::untouched ? StopNotice::head_start_ended : StopNotice::ignored_signal;
    out_->report(notice, step.at - stop_.side_of(process).begins_at, &process);
  }
  send(process, step.signal);
  return true;
}

void Stopper::send(Process& process, int signal, bool reached_already) {
  if (signal != 0 && process.pid != 0 && !reached_already) {
    out_->signal(process.pid, signal);
    if (!table_->has_proc() && signal != SIGKILL) out_->signal(process.pid, SIGCONT);
  }
  if (process.stop == StopState::signalled && process.sent == SIGTERM && signal != SIGKILL && !process.interactive()) {
    return;
  }
  const bool hangs_up = signal == SIGHUP && process.interactive();
  if (hangs_up && std::exchange(process.hung_up_at, stop_.now) != never) return;  // its time runs from the first
  const bool will_end_it = signal == SIGTERM ? !process.interactive() : signal != 0 && !ignores(process, signal);
  process.stop = will_end_it || hangs_up ? StopState::signalled : StopState::deferred;
  if (signal == SIGKILL) process.stop = StopState::killed;
  process.sent = signal;
  process.sent_at = last_signal_at_ = stop_.now;
  process.killpg_sent = 0;
  process.resumed = false;
  if (signal != 0) sent_ |= signal_bit(signal);
  const bool dies = signal != 0 && !has_signal(process.handled_before, signal) && !ignores(process, signal) &&
                    (process.shell != Shell::no || !process.may_sigwait);
  stop_.saving = stop_.saving || !dies;
}

void Stopper::on_reaped(Pid pid, Micros now) {
  const bool applies = table_->has_proc() && table_->processes().size() > table_->most_for_frequent_scans;
  Process* reaped = applies && sent_ != 0 && killing_since_ == never ? table_->find(pid) : nullptr;
  if (reaped == nullptr || reaped->ended || now >= situation_.deadline.value_or(never)) return;
  stop_.now = now;
  walk(*reaped, [&](Process& process) {
    if (process.ended) return false;
    process.ended = &process == reaped || !out_->refresh(process);
    if (process.ended) return true;
    survey_again(process, stop_);
    return !process.suspended() && advance(process);
  });
}

// When everyone left has had their time.
Micros Stopper::limit() {
  const Micros drain = stop_.config->drain;
  if (situation_.drain_began_at == never) return never;
  Micros latest = after(situation_.drain_began_at, std::min(linger, drain));
  if (table_->processes().empty()) latest = after(std::max(last_signal_at_, situation_.drain_began_at), drain);
  for (const Process& process : table_->processes()) {
    const Side& side = stop_.side_of(process);
    if (!concerns(process) || (side.begins_at == never && !table_->has_proc())) continue;
    Micros limit = stop_.now < side.begins_at ? never : limit_of(process, stop_);
    if (limit == never) unlimited_at_ = stop_.now;
    // Or an endless supply of new processes would mean an endless drain.
    if (limit != never && process.started + start_time_step > side.begins_at) {
      const Micros since = std::max({unlimited_at_, stop_.bystanders.begins_at, situation_.drain_began_at});
      limit = std::min(limit, after(after(since, drain), drain));
    }
    latest = std::max(latest, limit);
  }
  return latest;
}

// While the command runs, it alone is killed: what it leaves may be wanted for a hold.
bool Stopper::kill_round() {
  // Those who did not fit into the table, or have no address yet, are still to have their turn.
  const bool others_remain =
      !situation_.deadline && (table_->truncated() || (!table_->has_proc() && stop_.bystanders.begins_at == never &&
                                                       stop_.group != 0 && !situation_.only_leftovers));
  if (killing_since_ == never) out_->report(StopNotice::killing, 0, nullptr);
  killing_since_ = std::min(killing_since_, stop_.now);
  unlimited_at_ = stop_.now;
  // One call, so that nobody can fork out from under the signal.
  const bool all = table_->self().is_init() && stop_.command == 0 && !others_remain && !situation_.only_leftovers;
  if (all) out_->signal(everyone, SIGKILL);
  if (!all && stop_.command == 0 && stop_.group != 0 && table_->has_proc() && !others_remain) {
    out_->signal(-stop_.group, SIGKILL);
  }
  // One that has just ended is in no scan, and is still to be reaped.
  bool can_die = stop_.command != 0 ? table_->find(stop_.command) == nullptr : table_->processes().empty();
  for (Process& process : table_->processes()) {
    const bool spared =
        stop_.command != 0 ? process.pid != stop_.command : others_remain && process.group == 0 && process.pid <= 0;
    if (!concerns(process) || spared) continue;
    if (process.stop != StopState::killed) out_->report(StopNotice::killed, 0, &process);
    send(process, SIGKILL, all);
    can_die = can_die || (!process.no_permission && process.pid != 0);
  }
  round_at(stop_.now + std::max((stop_.now - killing_since_) / 4, millisecond));
  if (others_remain) killing_since_ = never;
  return !others_remain && (!can_die || stop_.now >= killing_since_ + kill_wait);
}

}  // namespace podinit
