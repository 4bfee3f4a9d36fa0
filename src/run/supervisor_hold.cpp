// The Supervisor's way into a run, past its dependencies, and into and out of a hold.
#include <utility>

#include "base/status.h"
#include "run/supervisor.h"

namespace podinit {

void Supervisor::begin_run() {
  phase_ = Phase::starting;
  run_ = {};
  clock_ = StopClock(config_);
  stopper_ = Stopper(config_, memory_, out_);
  memory_.forget();
  retrying_ = false;
  next_scan_ = never;
  if (config_.targets.empty()) return after_wait();
  phase_ = Phase::waiting;
  const bool once = config_.wait_timeout == 0;
  run_.give_up_at = once ? never : after(now_, config_.wait_timeout);
  wait_.begin(once);
}

void Supervisor::on_probed(std::size_t index, const ProbeResult& result) {
  wait_.on_probed(index, result, now_);
  if (phase_ == Phase::waiting && wait_.is_over()) wait_.all_met() ? after_wait() : give_up_waiting();
}

void Supervisor::give_up_waiting() {
  out_.say(Notice::gave_up_waiting);
  wait_.cancel();
  status_ = status::timed_out;
  reach(HoldReason::unmet_dependency);
}

void Supervisor::after_wait() {
  if (config_.pause) {
    phase_ = Phase::paused;
    run_.timeout_at = after(now_, config_.timeout);
  } else if (config_.command == nullptr) {
    status_ = 0;
    reach(HoldReason::success);
  } else {
    reach(HoldReason::before_start);
  }
}

void Supervisor::reach(HoldReason reason) {
  hold_.reason = reason;
  // A retry is asked for to run the command, not to wait before it once more.
  const bool passed = reason == HoldReason::before_start && std::exchange(hold_.passed_before_start, true);
  if (passed || clock_.requested()) return go_on();
  if (!config_.hold_file.empty()) return out_.read_hold_file();
  decide_on_hold(0);
}

void Supervisor::decide_on_hold(HoldSet from_file) {
  if (!asks_for_hold(config_.holds | from_file, hold_.reason)) return go_on();
  phase_ = Phase::held;
  run_.timeout_at = never;
  run_.died_of_request = false;
  clock_ = StopClock(config_);
  hold_.ends_at = after(now_, config_.hold_timeout);
  hold_.is_new = true;
  scan();
}

// What follows the last moment where there is no hold.
void Supervisor::go_on() {
  if (hold_.reason == HoldReason::before_start) {
    phase_ = Phase::starting;
    run_.launched_at = now_;
    return out_.launch();
  }
  begin_drain();
}

void Supervisor::on_verb(Verb verb, int code) {
  // Not the probes, which must not keep a forgotten hold alive.
  if (phase_ == Phase::held && (verb == Verb::status || verb == Verb::shell || verb == Verb::run)) {
    hold_.ends_at = after(now_, config_.hold_timeout);
  }
  switch (verb) {
    case Verb::status:
      if (now_ >= earliest_scan_) scan();  // or a crowd of callers would each wait for a scan of all the others
      return;
    case Verb::hold: return stop_for_hold();
    case Verb::shell:
    case Verb::run:
    case Verb::ready:
    case Verb::live: return;
    case Verb::resume: leave_hold(); return go_on();
    case Verb::retry:
      retrying_ = true;
      out_.say(Notice::retrying);
      break;
    case Verb::exit: status_ = code; break;
  }
  leave_hold();
  begin_drain();
}

// It is a request like any other, except that exec sessions are spared: one of them has asked for it.
void Supervisor::stop_for_hold() {
  if (phase_ == Phase::held || stops_for_hold_) return;
  if (phase_ == Phase::waiting) return wait_.cancel(), hold_as_asked();
  const int asked = config_.first_stop_signal != 0 ? config_.first_stop_signal : SIGTERM;
  on_request(asked, config_.rewritten(asked) != 0 ? config_.rewritten(asked) : SIGTERM, false);
  stops_for_hold_ = true;
}

// Only once all the work has ended, so that leaving the hold cuts no save short. The command has not done its job, so
// its status is no success, or the hold's end would let the pod go on.
void Supervisor::hold_as_asked() {
  stops_for_hold_ = false;
  stopper_ = Stopper(config_, memory_, out_);
  memory_.forget();
  run_.drain_began_at = next_scan_ = never;
  if (status_.value_or(0) == 0) status_ = status::of_signal(SIGTERM);
  hold_.reason = HoldReason::asked;
  decide_on_hold(0);
}

void Supervisor::leave_hold(int signal) {
  hold_.ends_at = never;
  out_.say(Notice::hold_ended, signal);
}

}  // namespace podinit
