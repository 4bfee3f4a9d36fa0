#include "control/request.h"

namespace podinit {

std::optional<Request> parse_request(Str line) {
  const std::optional<Verb> verb = value_of(verbs, take_word(line));
  if (!verb) return std::nullopt;
  Request request{*verb};
  if (request.verb == Verb::exit) {
    const auto code = parse_unsigned(take_word(line), 255);
    if (!code) return std::nullopt;
    request.code = static_cast<int>(*code);
  }
  request.json = request.verb == Verb::status && take_prefix(line, "--json");
  line = trim(line);
  request.leaves_gaps = request.verb == Verb::status && take_prefix(line, gaps_flag);
  if (!line.empty()) return std::nullopt;
  return request;
}

}  // namespace podinit
