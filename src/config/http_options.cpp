#include "config/http_options.h"

#include <algorithm>

namespace podinit {

Str header_name(Str line) {
  const Str name = first(line, line.find(':'));
  return name != line && is_made_of(name, "!#$%&*+-.^_`|~") ? name : "";
}

const char* HttpOptions::add_header(Str line) {
  if (std::ranges::any_of(line, [](char c) { return is_control(c) && c != '\t'; })) {
    return "a header with no line break or other control character, even at its end";
  }
  line = trim(line);
  const Str name = header_name(line);
  // Where the quotes are missing, the secret would be the next word, and so be taken for the command.
  const Str value = trim(skip(line, name.size() + 1));
  if (name.empty() || value.empty() || is_one_of("Bearer Basic Token", value)) {
    return "NAME: VALUE as one word, with its whole value";
  }
  std::size_t size = line.size();
  for (const Str header : headers) size += header.size();
  return size <= most_header_bytes && headers.push(line) ? nullptr : "at most 64 headers, of 8192 bytes in all";
}

const char* HttpOptions::add_statuses(Str range) {
  const auto read = [](Str number) { return parse_unsigned(trim(number), last_status).value_or(0); };
  const bool is_range = contains(range, '-');
  const std::uint64_t from = read(take_until(range, '-'));
  const std::uint64_t to = is_range ? read(range) : from;
  if (from < 100 || to < from) return "statuses from 100 to 599 or rising ranges of them, as in 200,401,500-599";
  for (auto status = static_cast<std::size_t>(from); status <= to; ++status) statuses_.add(status);
  has_statuses_ = true;
  return nullptr;
}

Str HttpOptions::header(Str name) const {
  for (Str line : headers) {
    if (equal_any_case(take_until(line, ':'), name)) return trim(line);
  }
  return "";
}

}  // namespace podinit
