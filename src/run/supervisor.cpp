#include "run/supervisor.h"

#include <algorithm>
#include <utility>

#include "base/status.h"
#include "run/forward.h"

namespace podinit {
namespace {

bool suspends(int signal) { return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU; }

}  // namespace

void Supervisor::step(const Event& event, Micros now) {
  now_ = now;
  switch (event.kind) {
    case Event::Kind::start: return on_start(event.value);
    case Event::Kind::time: return on_time();
    case Event::Kind::signal: return on_signal(event);
    case Event::Kind::launched: return on_launched(event.value);
    case Event::Kind::launch_failed: status_ = event.value; return reach(HoldReason::failed_launch);
    case Event::Kind::ended: return on_ended(event.value, event.had_terminal);
    case Event::Kind::suspended: return on_suspended(event.value, event.had_terminal);
    case Event::Kind::orphan_ended: return on_orphan_ended(event.value, event.status);
    case Event::Kind::reaped: return on_reaped(event.value != 0);
    case Event::Kind::scanned: return on_scanned();
    case Event::Kind::probed: return on_probed(static_cast<std::size_t>(event.value), *event.result);
    case Event::Kind::hold_file_read: return decide_on_hold(static_cast<HoldSet>(event.value));
    case Event::Kind::out_of_time:
      clock_.request(now_);
      clock_.limit_to(now_);
      return scan();
    case Event::Kind::verb: return on_verb(event.verb, event.value);
  }
}

Micros Supervisor::deadline() const {
  if (phase_ == Phase::waiting) return std::min(wait_.deadline(), run_.give_up_at);
  return std::min({next_scan_, clock_.release_at(), run_.timeout_at, hold_.ends_at});
}

// A stop that sees nobody counts every process of the container, and would wait for one that finds the cause.
Micros Supervisor::report_due_at() const {
  const bool has_processes = phase_ == Phase::running || phase_ == Phase::lingering;
  if (!stopper_.has_begun()) return has_processes ? run_.timeout_at : never;
  return stopper_.sees() ? clock_.report_at() : never;
}

RunState Supervisor::state() const {
  Micros limit = clock_.deadline().value_or(run_.timeout_at);
  if (phase_ == Phase::waiting) limit = run_.give_up_at;
  if (phase_ == Phase::held) limit = hold_.ends_at;
  const bool stopping = clock_.under_way() || phase_ == Phase::draining || phase_ == Phase::done;
  return {phase_, hold_.reason, command(), status_, limit, retrying_, stopping, clock_.requested(), stops_for_hold_};
}

// A parent may have passed on SIGTERM, whatever it got itself.
bool Supervisor::is_failure(int status) const {
  const int signal = status - status::of_signal(0);
  if (signal <= 0 || signal > last_signal) return status != 0;
  return signal != SIGTERM && signal != stopper_.seen_signal() && !was_sent(signal);
}

// With no request, what a command has left may end as it likes until it gets a signal.
std::optional<Str> Supervisor::name_if_failed(Pid pid, int status) const {
  if (!is_failure(status) || (pid == command() && config_.is_ok(status))) return std::nullopt;
  if (pid == command()) return base_name(program_word(config_.command[0]));  // also within a --stop-delay
  if (!stopper_.has_begun() || retrying_) return std::nullopt;
  const Record* record = memory_.recall(pid);
  if (record == nullptr) return stopper_.sees() || stopper_.sent() == 0 ? std::nullopt : std::optional<Str>("unknown");
  if (record->met_at == never || (!record->had_turn() && !clock_.under_way())) return std::nullopt;
  const Str name = record->seen.name.data();
  if (status == 1 && is_one_of("grep egrep fgrep rg", name)) return std::nullopt;  // a log filter with no match
  return name;
}

void Supervisor::on_start(int signal) {
  if (config_.pause && config_.targets.empty()) after_wait();
  if (signal != 0) on_signal({Event::Kind::signal, signal});
  if (phase_ == Phase::starting) begin_run();
}

void Supervisor::on_launched(Pid pid) {
  phase_ = Phase::running;
  run_.group = pid;
  run_.timeout_at = after(now_, config_.timeout);
}

void Supervisor::on_time() {
  if (phase_ == Phase::waiting) {
    now_ >= run_.give_up_at ? give_up_waiting() : wait_.on_time(now_);
  } else if (now_ >= run_.timeout_at) {
    out_.say(Notice::timed_out);
    clock_.time_out(now_);
    const int signal = config_.rewritten(SIGTERM);
    act_on_request(signal != 0 ? signal : SIGTERM);
  } else if (now_ >= clock_.release_at()) {
    act_on_request(clock_.release());
  } else if (now_ >= hold_.ends_at) {
    on_verb(Verb::resume, 0);
  } else if (now_ >= next_scan_) {
    scan();
  }
}

// A signal that is rewritten into a stop request asks for a stop as much as one that is rewritten from it.
bool Supervisor::is_request(int received, int signal) const {
  const SignalSet requests = phase_ == Phase::running ? config_.stop_signals : config_.idle_stop_signals();
  return has_signal(requests, received) || has_signal(requests, signal);
}

void Supervisor::on_signal(const Event& event) {
  const int received = event.value;
  const int signal = config_.rewritten(received);
  const bool by_runtime = event.from_outside && config_.stops_on_outside;
  const bool asks = by_runtime || is_request(received, signal);
  const bool is_resize = received == SIGWINCH && event.from_terminal;
  const bool is_interrupt = received == SIGINT && !by_runtime && (event.from_terminal || !config_.declares_interrupt);
  if (config_.alias == Alias::dumb_init && suspends(received)) owes_suspension_ = true;
  if (signal != 0 && !asks) pass_on(received, signal);
  if (signal != 0 && asks && !is_resize) on_request(received, signal, is_interrupt);
  suspend_if_owed();
}

void Supervisor::pass_on(int received, int signal) {
  if (signal == SIGTSTP && phase_ != Phase::running) return out_.suspend(signal);
  if (phase_ != Phase::running && phase_ != Phase::lingering) return;
  run_.sent |= signal_bit(signal);
  if (suspends(received) || suspends(signal) || signal == SIGCONT) run_.suspend_forwarded = signal != SIGCONT;
  if (signal == SIGCONT && phase_ == Phase::running && std::exchange(run_.suspended, false)) {
    return out_.signal(-run_.group, signal);
  }
  if (phase_ == Phase::running && !forwarding_needs_scan(config_, signal)) {
    return forward(config_, signal, run_.group, memory_, out_);
  }
  pending_signal_ = signal;
  scan();
}

void Supervisor::on_request(int received, int signal, bool is_interrupt) {
  out_.say(Notice::requested, received);
  stops_for_hold_ = false;
  const bool may_delay = !clock_.under_way() && !is_interrupt;
  clock_.request(now_);
  run_.timeout_at = never;
  switch (phase_) {
    case Phase::held:
    case Phase::waiting:
    case Phase::starting:
      phase_ == Phase::held ? leave_hold(received) : wait_.cancel();
      status_ = status_.value_or(status::of_signal(received));
      return begin_drain();
    case Phase::running:
    case Phase::lingering:
    case Phase::paused: break;
    case Phase::draining:
      if (std::exchange(retrying_, false)) run_.drain_began_at = now_;
      stopper_.request_again(signal);
      return scan_again_at(now_);
    case Phase::done: return;
  }
  if (may_delay && clock_.hold_back(signal, now_)) {
    out_.say(Notice::delaying, config_.stop_delay);
    return scan_again_at(clock_.deadline().value_or(never));
  }
  // Two of a kind in one instant would merge anyway.
  const int held_back = clock_.release();
  if (held_back != 0 && held_back != signal) {
    if (phase_ != Phase::running) return act_on_request(held_back);
    begin_stop(Work::command, held_back);
  }
  act_on_request(signal);
}

void Supervisor::act_on_request(int signal) {
  run_.timeout_at = never;
  if (phase_ == Phase::running) {
    stopper_.has_begun() ? stopper_.request_again(signal) : begin_stop(Work::command, signal);
    return scan();
  }
  if (clock_.timed_out()) status_ = status::timed_out;
  if (phase_ == Phase::paused) {
    status_ = clock_.timed_out() ? status::timed_out : 0;
    begin_stop(Work::exec_sessions, SIGTERM);
    return begin_drain();
  }
  if (!clock_.requested()) return reach(HoldReason::timeout);
  run_.left_has_no_deadline = true;
  begin_stop(Work::descendants, signal);
  begin_drain();
}

void Supervisor::begin_stop(Work work, int signal) {
  clock_.begin_waiting(now_);
  stopper_.begin(work, {signal, now_}, clock_.requested());
}

// Without a request that podinit has passed on, what the command has left may first end unasked.
void Supervisor::begin_drain(int seen_signal) {
  const bool patient = clock_.requested() && phase_ == Phase::running;
  if (!stopper_.has_begun()) {
    const Work work = phase_ == Phase::lingering ? Work::descendants : Work::command_group;
    stopper_.begin(work, {SIGTERM, now_ + std::min(linger, config_.drain)}, patient, seen_signal);
  }
  phase_ = Phase::draining;
  run_.drains_unasked = !clock_.under_way() && !retrying_;
  run_.timeout_at = never;
  run_.drain_began_at = next_scan_ = now_;
  clock_.release();
  clock_.begin_waiting(now_);
}

void Supervisor::on_ended(int status, bool had_terminal) {
  has_news_ = true;
  int seen_signal = 0;
  if (!clock_.under_way()) {
    if (status == status::of_signal(SIGQUIT) && was_sent(SIGQUIT)) seen_signal = SIGQUIT;
    if (status == status::of_signal(SIGINT) && had_terminal) seen_signal = SIGINT;
  }
  if (seen_signal != 0) clock_.request(now_);
  const int signal = status - status::of_signal(0);
  run_.died_of_request = signal != SIGKILL && signal <= last_signal && has_signal(stopper_.sent(), signal);
  status_ = config_.is_ok(status) ? 0 : status;
  if (clock_.timed_out()) status_ = status::timed_out;
  if (clock_.requested()) {
    run_.left_has_no_deadline = config_.wait_all && status_ == 0;
    return begin_drain(seen_signal);
  }
  if (clock_.timed_out()) return reach(HoldReason::timeout);
  if (!config_.wait_all || status_ != 0) return reach(status_ == 0 ? HoldReason::success : HoldReason::failure);
  phase_ = Phase::lingering;
  out_.take_terminal();
  out_.say(Notice::lingering);
}

void Supervisor::on_suspended(int signal, bool had_terminal) {
  if (phase_ != Phase::running || (signal == SIGSTOP && !had_terminal) || clock_.under_way()) return;
  if (run_.suspend_forwarded && config_.alias != Alias::none) {
    return;  // dumb-init has followed already; tini never does
  }
  run_.suspended = had_terminal || signal != SIGTSTP;
  // Some programs answer Ctrl-Z with a SIGSTOP to themselves. podinit must not: there may be nobody to resume it.
  out_.suspend(signal == SIGSTOP ? SIGTSTP : signal);
  // Either a shell has resumed podinit by now, or there is none, and a Ctrl-Z would leave the terminal dead for good.
  if (signal == SIGTSTP && had_terminal && !run_.suspend_forwarded) out_.signal(-run_.group, SIGCONT);
}

// Only a script has a foreground command.
bool Supervisor::was_foreground_of_command(Pid pid) const {
  for (const Record* one = memory_.recall(pid); one != nullptr && one->foreground; one = one->parent) {
    if (one->parent != nullptr && one->parent->seen.pid == run_.group) return true;
  }
  return false;
}

// A script that dies of the signal would hide a failed save. A success is not passed up: its later steps did not run.
void Supervisor::on_orphan_ended(Pid pid, int status) {
  const bool may_pass_up = run_.died_of_request && clock_.requested() && !clock_.timed_out();
  if (may_pass_up && !config_.is_ok(status) && name_if_failed(pid, status) && was_foreground_of_command(pid)) {
    run_.died_of_request = false;
    status_ = status;
  }
  has_news_ = has_news_ || !stopper_.sees() || memory_.table().find(pid) != nullptr;
  stopper_.on_reaped(pid, now_);
}

// An orphan that came and went between two scans changes nothing, and a daemon may make any number of those.
void Supervisor::on_reaped(bool children_left) {
  if (phase_ == Phase::lingering && !children_left) return reach(HoldReason::success);
  if (stopper_.has_begun() && (has_news_ || !children_left)) scan_again_at(children_left ? earliest_scan_ : now_);
}

void Supervisor::scan() {
  scan_asked_at_ = now_;
  has_news_ = false;
  is_scanning_ = true;
  out_.scan(stopper_.scope(now_));
}

void Supervisor::scan_again_at(Micros time) { next_scan_ = std::min(next_scan_, time); }

void Supervisor::on_scanned() {
  // However many processes there are, scanning takes at most half of the time.
  const Micros scan_took = now_ - scan_asked_at_;
  earliest_scan_ = now_ + (memory_.table().is_large() ? scan_took : 0);
  next_scan_ = never;
  is_scanning_ = false;
  const bool unasked = run_.drains_unasked || !clock_.under_way();
  stopper_.take_in(
      {run_.drain_began_at, clock_.deadline(), unasked, retrying_ || stops_for_hold_, run_.left_has_no_deadline}, now_);
  if (stops_for_hold_) memory_.note_leftovers(run_.launched_at);
  if (std::exchange(hold_.is_new, false)) {
    memory_.note_leftovers(run_.launched_at);
    out_.say(Notice::hold_began);
  }
  if (const int signal = std::exchange(pending_signal_, 0)) {
    phase_ == Phase::running ? forward(config_, signal, run_.group, memory_, out_)
                             : forward_to_children(signal, memory_.table(), out_);
  }
  if (stopper_.has_begun()) return stop_round(scan_took);
  suspend_if_owed();
  const Micros deadline = clock_.deadline().value_or(never);
  now_ >= deadline ? act_on_request(clock_.release()) : scan_again_at(deadline);
}

void Supervisor::stop_round(Micros scan_took) {
  const bool over = stopper_.round(scan_took);
  suspend_if_owed();
  if (over && phase_ == Phase::running) return on_ended(status::of_signal(SIGKILL), false);
  if (over && phase_ == Phase::draining) {
    if (stops_for_hold_) return hold_as_asked();
    phase_ = Phase::done;
    if (retrying_) begin_run();
    return;
  }
  report_if_slow();
  next_scan_ = std::max(stopper_.next_round(), earliest_scan_);
  scan_again_at(clock_.report_at());
}

// dumb-init suspends itself once it has passed a job-control signal on, whatever that was rewritten to.
void Supervisor::suspend_if_owed() {
  if (!is_scanning_ && std::exchange(owes_suspension_, false)) out_.suspend(SIGSTOP);
}

void Supervisor::report_if_slow() {
  if (!clock_.take_report(now_)) return;
  if (phase_ == Phase::draining) out_.take_terminal();  // so that another Ctrl-C is a request
  out_.say(Notice::slow);
  stopper_.report_rest();
  out_.say(Notice::named_all, clock_.deadline() || run_.drains_unasked || retrying_ ? 0 : 1);
}

}  // namespace podinit
