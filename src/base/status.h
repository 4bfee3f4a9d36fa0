// The exit statuses that podinit gives of its own accord.
#pragma once

namespace podinit::status {

inline constexpr int timed_out = 124;
inline constexpr int refused = 125;
inline constexpr int cannot_execute = 126;
inline constexpr int not_found = 127;

constexpr int of_signal(int signal) { return 128 + signal; }

}  // namespace podinit::status
