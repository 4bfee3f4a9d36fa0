// Times and durations, both in microseconds. Times count from boot, as process start times in /proc do.
#pragma once

#include <cstdint>
#include <limits>

namespace podinit {

using Micros = std::int64_t;

inline constexpr Micros millisecond = 1000;
inline constexpr Micros second = 1000 * millisecond;
inline constexpr Micros minute = 60 * second;
inline constexpr Micros hour = 60 * minute;
inline constexpr Micros never = std::numeric_limits<Micros>::max();

// The sum of two values that are not negative; `never` absorbs.
constexpr Micros after(Micros time, Micros duration) { return duration > never - time ? never : time + duration; }

}  // namespace podinit
