// The clocks of a stop: --stop-delay, --grace, and when to say that it is slow.
#pragma once

#include "config/config.h"

namespace podinit {

inline constexpr Micros slow_stop = 5 * second;

class StopClock {
 public:
  explicit StopClock(const Config& config) : config_(&config) {}

  // Records a request from outside, or a command's end that counts as one.
  void request(Micros now);
  // As a request, but bounded by default, and no bar to a hold.
  void time_out(Micros now);
  void limit_to(Micros time);

  // Keeps a first request's signal back for --stop-delay. False if there is no delay.
  [[nodiscard]] bool hold_back(int signal, Micros now);
  // Ends the delay, and returns the signal that was kept back; 0 if none was.
  int release();

  // Processes are being asked to end from now on.
  void begin_waiting(Micros now);
  // True once, when the stop has become slow.
  [[nodiscard]] bool take_report(Micros now);

  [[nodiscard]] bool requested() const { return requested_; }
  [[nodiscard]] bool timed_out() const { return timed_out_; }
  [[nodiscard]] bool under_way() const { return requested_ || timed_out_; }
  [[nodiscard]] std::optional<Micros> deadline() const { return deadline_; }
  [[nodiscard]] Micros release_at() const { return release_at_; }
  [[nodiscard]] Micros report_at() const { return report_at_; }

 private:
  const Config* config_;
  std::optional<Micros> deadline_;
  Micros release_at_ = never;
  Micros report_at_ = never;
  int held_back_ = 0;
  bool is_waiting_ = false;
  bool requested_ = false;
  bool timed_out_ = false;
};

}  // namespace podinit
