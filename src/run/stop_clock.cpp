#include "run/stop_clock.h"

#include <algorithm>
#include <utility>

namespace podinit {

void StopClock::limit_to(Micros time) { deadline_ = std::min(deadline_.value_or(never), time); }

void StopClock::request(Micros now) {
  requested_ = true;
  if (config_->grace) limit_to(after(now, *config_->grace));
}

void StopClock::time_out(Micros now) {
  timed_out_ = true;
  limit_to(after(now, config_->grace.value_or(config_->drain)));
}

bool StopClock::hold_back(int signal, Micros now) {
  if (config_->stop_delay == 0) return false;
  held_back_ = signal;
  release_at_ = after(now, config_->stop_delay);
  return true;
}

int StopClock::release() {
  release_at_ = never;
  return std::exchange(held_back_, 0);
}

void StopClock::begin_waiting(Micros now) {
  if (!std::exchange(is_waiting_, true)) report_at_ = now + slow_stop;
}

bool StopClock::take_report(Micros now) {
  if (now < report_at_) return false;
  report_at_ = never;
  return true;
}

}  // namespace podinit
