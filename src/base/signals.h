// Signal numbers, sets and names. Real-time signals are numbered as Docker does, whatever libc reserves.
#pragma once

#include <csignal>
#include <cstdint>
#include <optional>

#include "base/strings.h"

namespace podinit {

inline constexpr int first_realtime_signal = 34;
inline constexpr int last_signal = 64;

// The kernel's own layout: bit N-1 stands for signal N.
using SignalSet = std::uint64_t;

// 0 is no signal.
constexpr SignalSet signal_bit(int signal) { return signal > 0 ? SignalSet{1} << (signal - 1) : 0; }
constexpr bool has_signal(SignalSet set, int signal) { return (set & signal_bit(signal)) != 0; }

// "TERM" for 15; empty for a signal that has only a number.
Str signal_name(int signal);

// TERM, sigterm, 15, RTMIN+3 or RTMAX-1.
std::optional<int> parse_signal(Str text);

}  // namespace podinit
