// What can be asked of a running podinit: one line of text, from the control socket or the prompt.
#pragma once

#include <optional>

#include "base/keywords.h"

namespace podinit {

enum class Verb : std::uint8_t { status, shell, run, retry, resume, exit, ready, live };

inline constexpr std::array<Keyword<Verb>, 8> verbs{{{"status", Verb::status},
                                                     {"shell", Verb::shell},
                                                     {"run", Verb::run},
                                                     {"retry", Verb::retry},
                                                     {"continue", Verb::resume},
                                                     {"exit", Verb::exit},
                                                     {"ready", Verb::ready},
                                                     {"live", Verb::live}}};
inline constexpr std::size_t longest_request = 64;

struct Request {
  Verb verb = Verb::status;
  int code = 0;       // with `exit`
  bool json = false;  // with `status`
};

std::optional<Request> parse_request(Str line);

}  // namespace podinit
