#include "stop/stopper.h"

#include <bit>

namespace podinit {
namespace {

// For a scan that fails after others have not: a stop that goes on blindly may signal a process twice.
constexpr Micros patience_with_proc = 100 * millisecond;
// Once nothing happens, podinit sleeps this many times as long as a scan takes, and no less than the next.
constexpr Micros rest_per_scan = 300;
constexpr Micros usual_rest = 50 * millisecond;

bool got_seen_signal(const Record& record, const Terms& terms) {
  if (terms.seen_signal == SIGQUIT) return record.got_quit && !record.discards(SIGQUIT);
  // Ignoring SIGINT alone may be the answer to Ctrl-C. Ignoring SIGQUIT too is how a shell starts a background job.
  const bool background = record.discards(SIGINT) && record.discards(SIGQUIT);
  return terms.seen_signal == SIGINT && record.seen.group == terms.group && !background;
}

}  // namespace

void Stopper::begin(Work work, Side side, bool requested, int seen_signal) {
  terms_ = {{}, terms_.config, work, side, {}, seen_signal, requested};
}

// So that no crowd of others delays rule 1. A signal to the whole group needs a record of all who get it.
Scope Stopper::scope(Micros now) const {
  const bool is_for_command = is_first_round_ && has_begun() && terms_.work_is == Work::command;
  return {.command_alone = is_for_command && !terms_.signals_whole_group(), .listeners = now >= listeners_needed_at_};
}

void Stopper::take_in(const Situation& situation, Micros now) {
  const ProcessTable& table = memory_->table();
  if (terms_.drain_began_at == never && table.presence.command == 0) killing_since_ = never;  // of the command alone
  static_cast<Situation&>(terms_) = situation;
  terms_.now = now;
  terms_.command = table.presence.command;
  if (is_first_round_ || terms_.group != 0) terms_.group = table.presence.group;  // once it is empty, its id is free
  if (terms_.in_hold()) terms_.bystanders.begins_at = never;  // a last call may have begun their turn
  terms_.set_head_start(terms_.work, terms_.unasked);
  terms_.set_head_start(terms_.bystanders, !terms_.waits_for_all());
  if (table.sight != Sight::none) memory_->take_in(terms_);
  if (!has_begun() || blind_) return;
  const auto is_original = [&](const Record& record) { return holds_back_bystanders(record) && !record.late; };
  if (std::ranges::any_of(memory_->records(), is_original)) originals_seen_at_ = now;
  blind_from_ = table.sight == Sight::whole ? never : std::min(blind_from_, now + patience_with_proc);
  if (table.sight == Sight::partial || now >= blind_from_) blind_ = BlindStop{sent_ != 0 ? terms_.work.signal : 0};
}

bool Stopper::round(Micros scan_took) {
  const Micros now = terms_.now;
  next_round_ = listeners_needed_at_ = never;
  if (!anyone_left()) return true;
  round_at(terms_.work.begins_at);
  Micros limit = never;
  if (may_signal() && terms_.config->as_no_init) {
    limit = signal_as_no_init();
  } else if (may_signal() && sees()) {
    limit = signal_in_order();
  } else if (may_signal() && blind_ && now >= terms_.work.begins_at) {
    limit = signal_blindly();
  }
  if (may_signal()) pass_on_further_requests();
  is_first_round_ = false;
  // Only podinit's children announce their end, so the rest are polled: closely after a signal, then less and less so.
  if (!terms_.in_hold() || now < terms_.drain_from(terms_.work.begins_at)) {
    const Micros quiet = now - std::max(last_signal_at_, terms_.work.begins_at);
    round_at(now + std::clamp(quiet / 2, millisecond, std::max(usual_rest, rest_per_scan * scan_took)));
  }
  if (terms_.in_hold()) return false;
  const Micros kill_at = std::min(terms_.deadline.value_or(never), terms_.goes_by_deadline() ? never : limit);
  round_at(kill_at);
  return (now >= kill_at || killing_since_ != never) && kill_all();
}

bool Stopper::concerns(const Record& record) const {
  return sees() && record.lives() && (!terms_.only_leftovers || record.leftover);
}

bool Stopper::holds_back_bystanders(const Record& record) const {
  return concerns(record) && record.is_work && record.orphan() && record.standing.stopping;
}

// A child that /proc does not show has just ended or is hidden. It is waited for either way.
bool Stopper::anyone_left() const {
  const Presence& presence = memory_->table().presence;
  return std::ranges::any_of(memory_->records(), [&](const Record& record) { return concerns(record); }) ||
         (terms_.only_leftovers ? !sees() && terms_.group != 0 : presence.children || (!sees() && presence.anyone));
}

bool Stopper::may_signal() const { return killing_since_ == never && terms_.now < terms_.deadline.value_or(never); }

// Anyone may be suspended.
Micros Stopper::signal_blindly(int further_request) {
  const auto send = [&](Pid target, int signal) {
    if (signal == SIGKILL) out_->report_time_up(false);
    out_->signal(target, signal);
    out_->signal(target, SIGCONT);
    sent_ |= signal_bit(signal);
    last_signal_at_ = terms_.now;
  };
  if (blind_ && further_request != 0) blind_->signal_command(terms_, further_request, send);
  return blind_ ? blind_->round(terms_, memory_->table().self, send) : never;
}

// As the kernel does for a PID 1: a signal with no handler is dropped, and all the rest is killed at its end.
Micros Stopper::signal_as_no_init() {
  if (!terms_.command_lives()) return terms_.now;
  if (is_first_round_) request_again(terms_.work.signal);
  const Process* command = memory_->table().find(terms_.command);
  if (command != nullptr) further_requests_ &= command->handled();
  if (further_requests_ != 0) signal_command(std::countr_zero(further_requests_) + 1);
  further_requests_ &= further_requests_ - 1;
  return never;
}

// Returns when everyone left has had their time.
Micros Stopper::signal_in_order() {
  if (terms_.bystanders.begins_at == never) begin_bystanders();
  for (Record& record : memory_->records()) {
    if (!concerns(record)) continue;
    if (is_first_round_ && got_seen_signal(record, terms_)) memory_->note_sent(record, terms_.seen_signal, terms_.now);
    // First, since the kernel hangs up a group that is orphaned while a member is suspended.
    if (record.seen.suspended()) resume(record);
  }
  Micros latest = after(terms_.drain_began_at, std::min(linger, terms_.config->drain));
  if (memory_->table().tree.empty()) latest = terms_.drain_from(std::max(last_signal_at_, terms_.drain_began_at));
  // An endless supply of new processes must not mean an endless drain.
  const Micros supply_since = std::max({unlimited_seen_at_, terms_.bystanders.begins_at, terms_.drain_began_at});
  for (Record& record : memory_->records()) {
    if (!concerns(record)) continue;
    const Verdict verdict = advance(record);
    Micros limit = limit_of(record, verdict, terms_);
    if (limit == never) unlimited_seen_at_ = terms_.now;
    if (limit != never && !record.at_request) {
      limit = std::min(limit, terms_.drain_from(terms_.drain_from(supply_since)));
    }
    latest = std::max(latest, limit);
  }
  return latest;
}

// One that has had its signal may suspend itself again at the terminal, and would then never end.
void Stopper::resume(Record& record) {
  if (terms_.now < record.side(terms_).begins_at || (record.resumed && !record.had_turn())) return;
  out_->signal(record.seen.pid, SIGCONT);
  record.resumed = true;
}

// Not before the command's end: one that ignores the signal runs on, and may need them. What was born after the request
// keeps them waiting for --drain at most, or a daemon that keeps making orphans would never have its turn.
void Stopper::begin_bystanders() {
  Micros turn = std::max(terms_.work.begins_at, terms_.drain_began_at);
  for (const Record& record : memory_->records()) {
    if (!holds_back_bystanders(record)) continue;
    turn = std::max(turn, record.late ? terms_.drain_from(originals_seen_at_) : never);
  }
  if (!terms_.waits_for_all()) turn = std::min(turn, terms_.drain_from(terms_.drain_began_at));
  turn = std::min(turn, terms_.last_call_at());
  round_at(turn);
  if (terms_.now >= turn) terms_.bystanders.begins_at = terms_.now;
  terms_.set_head_start(terms_.bystanders, !terms_.waits_for_all());
}

// Sends what is due for this process, and returns what is to come.
Verdict Stopper::advance(Record& record) {
  constexpr int most_steps = 2;  // the stop's signal, and then SIGTERM or SIGHUP
  Verdict verdict = decide(record, terms_);
  for (int step = 0; step < most_steps && verdict.at <= terms_.now; ++step, verdict = decide(record, terms_)) {
    if (terms_.signals_whole_group() && record.seen.pid == terms_.command && !record.had_turn()) {
      signal_command(terms_.work.signal);
      continue;
    }
    if (verdict.signal != 0) out_->signal(record.seen.pid, verdict.signal);
    note_sent(record, verdict);
  }
  if (record.sent == 0 && record.reason != verdict.reason) {
    record.reason = verdict.reason;
    out_->report(StopNotice::waits, record, verdict, terms_);
  }
  if (terms_.now >= after(record.sleep_cut_at, linger) && !record.seen.busy()) {
    record.sleep_cut_at = never;
    out_->report(StopNotice::went_on, record, verdict, terms_);
  }
  record.standing.dies_at = time_to_die(record, terms_);
  if (terms_.now >= record.standing.dies_at) kill_one(record, record.killed_at == never);
  round_at(record.standing.dies_at);
  const bool may_be_server = verdict.reason == Reason::job_behind_trap;
  if (may_be_server) listeners_needed_at_ = std::min(listeners_needed_at_, record.side(terms_).head_start_ends_at());
  round_at(listeners_needed_at_);
  round_at(verdict.at);
  return verdict;
}

// The command is not reaped yet, so its pid can name nobody else, as a process or as a group.
void Stopper::signal_command(int signal) {
  out_->signal(terms_.signals_whole_group() ? -terms_.command : terms_.command, signal);
  last_signal_at_ = terms_.now;
  for (Record& record : memory_->records()) {
    const Facts& seen = record.seen;
    const bool swallowed = seen.is_shell() && is_forking(seen, terms_.now) && has_signal(seen.caught, signal);
    const bool with_group = terms_.signals_whole_group() && seen.group == terms_.command && !swallowed;
    if (!record.lives() || (seen.pid != terms_.command && !with_group)) continue;
    note_sent(record, {terms_.now, seen.pid == terms_.command ? Reason::command : Reason::whole_group, signal});
  }
}

void Stopper::note_sent(Record& record, const Verdict& verdict) {
  memory_->note_sent(record, verdict.signal, terms_.now);
  if (verdict.reason != Reason::has_had_it) last_signal_at_ = terms_.now;
  if (verdict.reason == Reason::has_had_it || verdict.signal == 0) return;
  sent_ |= signal_bit(verdict.signal);
  record.reason = verdict.reason;
  const bool cuts_sleep = verdict.reason == Reason::idler_behind_trap && record.seen.program == Program::sleep;
  if (cuts_sleep) record.parent->sleep_cut_at = terms_.now;
  out_->report(StopNotice::signalled, record, verdict, terms_);
}

// Nobody but the command gets one signal twice. But another signal than SIGTERM need not have meant a stop to everyone.
void Stopper::pass_on_further_requests() {
  for (; further_requests_ != 0; further_requests_ &= further_requests_ - 1) {
    const int signal = std::countr_zero(further_requests_) + 1;
    if (terms_.command_lives()) blind_ ? void(signal_blindly(signal)) : signal_command(signal);
    if (signal == SIGTERM) terms_.work.signal = SIGTERM;
    if (signal == SIGTERM) terms_.seen_signal = 0;
    round_at(terms_.now + millisecond);
  }
}

void Stopper::kill_one(Record& record, bool sends) {
  if (sends) out_->signal(record.seen.pid, SIGKILL);
  if (record.killed_at != never) return;
  out_->report(StopNotice::killed, record, decide(record, terms_), terms_);
  record.killed_at = last_signal_at_ = terms_.now;
  sent_ |= signal_bit(SIGKILL);
}

// While the command runs, it alone is killed: what it leaves may be wanted for a hold.
bool Stopper::kill_all() {
  const ProcessTable& table = memory_->table();
  if (killing_since_ == never) out_->report_time_up(sees());
  killing_since_ = std::min(killing_since_, unlimited_seen_at_ = terms_.now);
  sent_ |= signal_bit(SIGKILL);
  // One call, so that nobody can fork out from under the signal. Those who did not fit into the table have yet to stop.
  const bool others_wait = sees() && table.is_full() && !terms_.deadline;
  Pid target = table.self.is_init() && !terms_.only_leftovers ? everyone : -terms_.group;
  if (terms_.command != 0 || others_wait) target = terms_.command;
  if (target != 0) out_->signal(target, SIGKILL);
  // One that has just ended is in no scan, and is still to be reaped.
  bool can_die = terms_.command != 0 ? table.find(terms_.command) == nullptr
                 : sees()            ? table.tree.empty()
                                     : target != 0;
  for (Record& record : memory_->records()) {
    if (!concerns(record) || (terms_.command != 0 && record.seen.pid != terms_.command)) continue;
    kill_one(record, target != everyone && target != record.seen.pid);
    can_die = can_die || !record.seen.no_permission;
  }
  round_at(terms_.now + std::max((terms_.now - killing_since_) / 4, millisecond));
  if (others_wait) killing_since_ = never;
  return !others_wait && (!can_die || terms_.now >= killing_since_ + kill_wait);
}

void Stopper::on_reaped(Pid pid, Micros now) {
  terms_.now = now;
  Record* reaped = memory_->table().is_large() && !is_first_round_ && may_signal() ? memory_->find(pid) : nullptr;
  if (reaped == nullptr || !concerns(*reaped)) return;
  Memory::update(*reaped, nullptr, now);
  for (Record* child = reaped->standing.first_child; child != nullptr; child = child->standing.next_sibling) {
    Facts facts = child->seen;
    if (!concerns(*child) || !out_->refresh(facts) || facts.suspended()) continue;
    Memory::update(*child, &facts, now);
    advance(*child);
  }
}

void Stopper::report_rest() {
  for (const Record& record : memory_->records()) {
    if (!concerns(record) || terms_.now < record.side(terms_).begins_at) continue;
    out_->report(StopNotice::still_here, record, decide(record, terms_), terms_);
  }
}

}  // namespace podinit
