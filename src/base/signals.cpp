#include "base/signals.h"

#include "base/keywords.h"

namespace podinit {
namespace {

static_assert(SIGUSR1 == 10 && SIGCHLD == 17 && SIGSYS == 31, "the names below follow Linux's common numbering");
constexpr Str names =
    "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG "
    "XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";

std::optional<int> parse_realtime(Str offset, int base, int direction) {
  if (offset.empty()) return base;
  if (offset.front() != (direction > 0 ? '+' : '-')) return std::nullopt;
  const auto steps = parse_unsigned(skip(offset, 1), last_signal - first_realtime_signal);
  if (!steps) return std::nullopt;
  return base + direction * static_cast<int>(*steps);
}

}  // namespace

Str signal_name(int signal) { return word_at(names, signal - 1); }

std::optional<int> parse_signal(Str text) {
  text = trim(text);
  if (const auto number = parse_unsigned(text, last_signal); number && *number > 0) return static_cast<int>(*number);
  take_prefix_any_case(text, "SIG");
  if (take_prefix_any_case(text, "RTMIN")) return parse_realtime(text, first_realtime_signal, +1);
  if (take_prefix_any_case(text, "RTMAX")) return parse_realtime(text, last_signal, -1);
  if (const int index = index_in(names, text); index >= 0) return index + 1;
  static constexpr std::array<Keyword<int>, 3> aliases{{{"IOT", SIGABRT}, {"CLD", SIGCHLD}, {"POLL", SIGIO}}};
  return value_of(aliases, text);
}

}  // namespace podinit
