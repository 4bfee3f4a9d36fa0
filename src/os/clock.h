// The time, and sleeping until a descriptor is ready.
#pragma once

#include <poll.h>

#include <span>

#include "base/time.h"
#include "os/sys.h"

namespace podinit {

Micros read_clock();

// The time from now until `deadline`: at least 0, and `never` for `never`.
Micros time_until(Micros deadline);

// A timeout as the kernel takes it.
class Timeout {
 public:
  explicit Timeout(Micros duration);
  [[nodiscard]] sys::Timespec* get() { return endless_ ? nullptr : &value_; }

 private:
  bool endless_;
  sys::Timespec value_;
};

// How many descriptors are ready.
Result<> wait_for(std::span<pollfd> descriptors, Micros timeout);
bool wait_for(int fd, short events, Micros timeout);

void sleep_for(Micros duration);

}  // namespace podinit
