// What can be asked of a running podinit: one line of text, from the control socket or the prompt.
#pragma once

#include <optional>

#include "base/keywords.h"

namespace podinit {

enum class Verb : std::uint8_t { status, shell, hold, run, retry, resume, exit, ready, live };

inline constexpr std::array<Keyword<Verb>, 9> verbs{{{"status", Verb::status},
                                                     {"shell", Verb::shell},
                                                     {"hold", Verb::hold},
                                                     {"run", Verb::run},
                                                     {"retry", Verb::retry},
                                                     {"continue", Verb::resume},
                                                     {"exit", Verb::exit},
                                                     {"ready", Verb::ready},
                                                     {"live", Verb::live}}};
inline constexpr std::size_t longest_request = 64;

// podinit does not look at what its processes wait for while it answers. For `ctl`, which does, it leaves gaps in the
// status: a pid between two of these bytes, or 0 for the conclusion.
inline constexpr char gap_mark = '\0';
inline constexpr Str gaps_flag = "--gaps";

struct Request {
  Verb verb = Verb::status;
  int code = 0;       // with `exit`
  bool json = false;  // with `status`, as is the next
  bool leaves_gaps = false;
};

std::optional<Request> parse_request(Str line);

}  // namespace podinit
