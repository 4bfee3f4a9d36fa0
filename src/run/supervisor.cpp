#include "run/supervisor.h"

#include <algorithm>
#include <utility>

#include "base/status.h"

namespace podinit {

void Supervisor::step(const Event& event, Micros now) {
  now_ = now;
  switch (event.kind) {
    case Event::Kind::start: return on_start(event.value);
    case Event::Kind::time: return on_time();
    case Event::Kind::signal: return on_signal(event.value);
    case Event::Kind::launched: return on_launched(event.value);
    case Event::Kind::launch_failed: status_ = event.value; return reach(HoldReason::failed_launch);
    case Event::Kind::ended: return on_ended(event.value, event.had_terminal);
    case Event::Kind::suspended: return on_suspended(event.value, event.had_terminal);
    case Event::Kind::reaped: return on_reaped(event.value != 0);
    case Event::Kind::scanned: return on_scanned();
    case Event::Kind::probed: return on_probed(static_cast<std::size_t>(event.value), event.result);
    case Event::Kind::hold_file_read: return decide_on_hold(static_cast<HoldSet>(event.value));
    case Event::Kind::verb: return on_verb(event.verb, event.value);
  }
}

Micros Supervisor::deadline() const {
  if (phase_ == Phase::waiting) return std::min(wait_.deadline(), run_.give_up_at);
  return std::min({next_scan_, stop_.release_at(), run_.timeout_at, hold_.ends_at});
}

void Supervisor::on_start(int signal) {
  if (config_.pause && config_.targets.empty()) after_wait();
  if (signal != 0) on_signal(signal);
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
    stop_.time_out(now_);
    const int signal = config_.rewritten(SIGTERM);
    act_on_request(signal != 0 ? signal : SIGTERM);
  } else if (now_ >= stop_.release_at()) {
    act_on_request(stop_.release());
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

void Supervisor::on_signal(int received) {
  const int signal = config_.rewritten(received);
  if (signal == 0) return;
  if (is_request(received, signal)) return on_request(received, signal);
  if (signal == SIGTSTP && phase_ != Phase::running) return out_.suspend(signal);
  if (phase_ != Phase::running && phase_ != Phase::lingering) return;
  run_.sent |= signal_bit(signal);
  if (signal == SIGTSTP || signal == SIGCONT) run_.suspend_forwarded = signal == SIGTSTP;
  if (signal == SIGCONT && phase_ == Phase::running && std::exchange(run_.suspended, false)) {
    return out_.signal(-run_.group, signal);
  }
  if (phase_ == Phase::running && !forwarder_.needs_scan(signal)) return forwarder_.pass_on(run_.group, signal);
  pending_.signal = signal;
  scan();
}

void Supervisor::on_request(int received, int signal) {
  out_.say(Notice::requested, received);
  const bool may_delay = !stop_.under_way() && received != SIGINT;
  stop_.request(now_);
  run_.timeout_at = never;
  switch (phase_) {
    case Phase::held:
    case Phase::waiting:
    case Phase::starting:
      phase_ == Phase::held ? leave_hold() : wait_.cancel();
      status_ = status_.value_or(status::of_signal(received));
      return begin_drain({});
    case Phase::running:
    case Phase::lingering:
    case Phase::paused: break;
    case Phase::draining:
      forwarder_.withdraw_presumption(run_.group);
      if (!is_retrying()) return scan_again_at(now_);
      table_.narrow(false);
      run_.group_told = drain_.has_told_group();
      return begin_drain({});
    case Phase::done: return;
  }
  if (may_delay && stop_.hold_back(signal, now_)) {
    out_.say(Notice::delaying, config_.stop_delay);
    return scan_again_at(stop_.deadline().value_or(never));
  }
  // Two of a kind in one instant would merge anyway.
  const int held_back = stop_.release();
  if (held_back != 0 && held_back != signal) pending_.second_request = std::exchange(signal, held_back);
  act_on_request(signal);
}

void Supervisor::act_on_request(int signal) {
  run_.timeout_at = never;
  stop_.begin_waiting(now_);
  if (phase_ == Phase::running) {
    // Who ignores SIGTERM has to be seen before it is sent: afterwards, that may be how a process handles it.
    pending_.request = signal;
    return scan();
  }
  if (stop_.timed_out()) status_ = status::timed_out;
  if (phase_ == Phase::paused) {
    status_ = stop_.timed_out() ? status::timed_out : 0;
    return begin_drain({});
  }
  if (!stop_.requested()) return reach(HoldReason::timeout);
  begin_drain({.family_signal = signal, .patient = true, .heirs = true, .linger = 0});
}

void Supervisor::on_ended(int status, bool had_terminal) {
  if (!stop_.under_way()) {
    if (status == status::of_signal(SIGQUIT) && was_sent(SIGQUIT)) run_.ended_on = SIGQUIT;
    if (status == status::of_signal(SIGINT) && had_terminal) run_.ended_on = SIGINT;
  }

  if (run_.ended_on != 0) {
    stop_.request(now_);
    run_.group_told = run_.ended_on == SIGINT || config_.signals_groups();
  }
  status_ = config_.is_ok(status) ? 0 : status;
  if (stop_.timed_out()) status_ = status::timed_out;
  if (config_.wait_all && status_ == 0 && !stop_.under_way()) {
    phase_ = Phase::lingering;
    out_.take_terminal();
    return out_.say(Notice::lingering);
  }
  if (stop_.timed_out()) return reach(HoldReason::timeout);
  reach(status_ == 0 ? HoldReason::success : HoldReason::failure);
}

void Supervisor::on_suspended(int signal, bool had_terminal) {
  if (phase_ != Phase::running || (signal == SIGSTOP && !had_terminal) || stop_.under_way()) return;
  run_.suspended = had_terminal || signal != SIGTSTP;
  // Some programs answer Ctrl-Z with a SIGSTOP to themselves. podinit must not: there may be nobody to resume it.
  out_.suspend(signal == SIGSTOP ? SIGTSTP : signal);
  // Either a shell has resumed podinit by now, or there is none, and a Ctrl-Z would leave the terminal dead for good.
  if (signal == SIGTSTP && had_terminal && !run_.suspend_forwarded) out_.signal(-run_.group, SIGCONT);
}

void Supervisor::on_reaped(bool children_left) {
  if (phase_ == Phase::lingering && !children_left) return reach(HoldReason::success);
  if (phase_ == Phase::draining) scan_again_at(children_left ? earliest_scan_ : now_);
}

void Supervisor::scan() {
  scan_asked_at_ = now_;
  out_.scan();
}

void Supervisor::scan_again_at(Micros time) { next_scan_ = std::min(next_scan_, time); }

void Supervisor::on_scanned() {
  // However many processes there are, looking takes at most half of the time.
  earliest_scan_ = now_ + (now_ - scan_asked_at_);
  next_scan_ = never;
  const Pending pending = std::exchange(pending_, {});
  for (const int signal : {pending.request, pending.second_request}) {
    if (signal == 0) continue;
    run_.sent |= signal_bit(signal) | signal_bit(SIGHUP);
    run_.group_told = config_.signals_groups();
    forwarder_.pass_on_request(run_.group, signal, now_);
  }
  if (phase_ == Phase::draining) return drain_round();
  if (std::exchange(hold_.is_new, false)) {
    table_.note_leftovers(run_.launched_at);
    return out_.say(Notice::hold_began);
  }
  if (pending.signal != 0 && phase_ == Phase::running) forwarder_.pass_on(run_.group, pending.signal);
  if (pending.signal != 0 && phase_ == Phase::lingering) forwarder_.pass_on_to_heirs(pending.signal);

  const Micros deadline = stop_.deadline().value_or(never);
  if (now_ >= deadline) return phase_ == Phase::running ? kill_command() : act_on_request(stop_.release());
  scan_again_at(deadline);
  if (stop_.waiting_since() != never) watch_command();
}

// While the command takes its time. A shell may turn interactive, and so deaf, just after a look.
void Supervisor::watch_command() {
  const bool hung_up = forwarder_.hang_up_shells(run_.group, now_);
  report_if_slow();
  const Micros pause = std::max(hung_up ? now_ - stop_.waiting_since() : 0, 20 * millisecond);
  scan_again_at(std::min(std::max(now_ + pause, earliest_scan_), stop_.report_at()));
}

// The command alone: its end leads to the drain, which is past the deadline too.
void Supervisor::kill_command() {
  stop_.release();
  Process* command = table_.find(run_.group);
  if (run_.killed_at == never) {
    run_.killed_at = now_;
    run_.sent |= signal_bit(SIGKILL);
    out_.say(Notice::killing);
    if (command != nullptr) out_.say(Notice::killed, 0, command);
    out_.signal(run_.group, SIGKILL);
  }
  if (command != nullptr) command->killed = true;
  const Micros give_up_at = run_.killed_at + kill_wait;
  if (now_ >= give_up_at || (command != nullptr && command->no_permission)) {
    return on_ended(status::of_signal(SIGKILL), false);
  }
  scan_again_at(give_up_at);
}

void Supervisor::begin_drain(Drain::Terms terms) {
  phase_ = Phase::draining;
  run_.timeout_at = never;
  stop_.release();
  stop_.begin_waiting(now_);
  terms.group = run_.group;
  terms.group_told = run_.group_told;
  drain_.begin(terms, now_);
  next_scan_ = now_;
}

void Supervisor::drain_round() {
  const int ended_on = std::exchange(run_.ended_on, 0);
  if (ended_on == SIGQUIT) forwarder_.count_quit_as_told(run_.group, now_);
  if (ended_on == SIGINT) forwarder_.count_interrupt_as_told(run_.group, now_);
  if (drain_.round(stop_.deadline(), now_)) {
    phase_ = Phase::done;
    if (is_retrying()) begin_run();
    return;
  }
  report_if_slow();
  next_scan_ = std::max(drain_.next_round(now_), earliest_scan_);
}

void Supervisor::report_if_slow() {
  if (!stop_.take_report(now_)) return;
  if (phase_ == Phase::draining) out_.take_terminal();  // so that another Ctrl-C is a request
  out_.say(Notice::slow_stop, now_ - stop_.waiting_since());
  for (const Process& process : table_.processes()) out_.say(Notice::still_here, 0, &process);
}

}  // namespace podinit
