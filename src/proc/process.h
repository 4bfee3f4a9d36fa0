// A process as the core knows it, and how it is read from the text of /proc.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/signals.h"
#include "base/time.h"

namespace podinit {

using Pid = int;

// /proc gives start times in these steps.
inline constexpr Micros start_time_step = 10 * millisecond;

enum class Shell : std::uint8_t { no, script, interactive };

// What one look shows of a process. A process is its pid together with its start time.
struct ProcStat {
  Micros started = 0;
  Pid pid = 0;
  Pid parent = 0;
  Pid group = 0;
  std::uint32_t ignored = 0;  // signals 1 to 31, laid out as in a SignalSet
  std::uint32_t caught = 0;
  std::array<char, 16> name{};
  char state = 'S';
  bool has_terminal = false;
  bool leads_terminal = false;  // as its session's leader
  bool no_permission = false;   // podinit may not signal it
  Shell shell = Shell::no;

  [[nodiscard]] bool ignores(int signal) const { return has_signal(ignored, signal); }
  [[nodiscard]] bool catches(int signal) const { return has_signal(caught, signal); }
};

// Reads a /proc/PID/stat line. Nothing for a malformed line, or a process whose threads have all ended.
std::optional<ProcStat> parse_stat(Str line);

// Whether a program of this name could be a shell, so that its arguments are worth reading.
bool may_be_shell(Str name);

// `arguments` is the start of /proc/PID/cmdline.
Shell classify_shell(const ProcStat& process, Str arguments);

}  // namespace podinit
