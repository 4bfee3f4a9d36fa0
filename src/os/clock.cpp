#include "os/clock.h"

#include <sys/sysinfo.h>

#include <algorithm>
#include <ctime>

#ifndef SYS_clock_gettime
#define SYS_clock_gettime SYS_clock_gettime32  // NOLINT: musl's name on 32 bits, where the time since boot still fits
#endif

namespace podinit {

// Not through the vDSO: finding it and faulting it in costs more than all the readings of a usual run.
Micros read_clock() {
  sys::Timespec time;
  if (SYS_RAW(clock_gettime, CLOCK_BOOTTIME, &time)) return time.seconds * second + time.nanoseconds / 1000;
  struct sysinfo coarse {};
  SYS(sysinfo, &coarse).ignore();
  return std::max(static_cast<Micros>(coarse.uptime) - 1, Micros{0}) * second;
}

Timeout::Timeout(Micros duration)
    : endless_(duration == never),
      value_{static_cast<long>(std::min<Micros>(duration / second, std::numeric_limits<std::int32_t>::max())),
             static_cast<long>(duration % second * 1000)} {}

Micros time_until(Micros deadline) { return deadline == never ? never : std::max(deadline - read_clock(), Micros{0}); }

Result<> wait_for(std::span<pollfd> descriptors, Micros timeout) {
  return SYS_RAW(ppoll, descriptors.data(), descriptors.size(), Timeout(timeout).get(), nullptr, 0);
}

bool wait_for(int fd, short events, Micros timeout) {
  pollfd one{fd, events, 0};
  return wait_for({&one, 1}, timeout).value_or(0) > 0;
}

void sleep_for(Micros duration) { SYS_RAW(nanosleep, Timeout(duration).get(), nullptr).ignore(); }

}  // namespace podinit
