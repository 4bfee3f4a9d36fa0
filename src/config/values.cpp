#include "config/values.h"

#include "base/keywords.h"

namespace podinit {
namespace {

constexpr Micros longest_duration = hour * 24 * 365 * 100;

Str take_while(Str& text, bool digits) {
  std::size_t length = 0;
  while (length < text.size() && (is_digit(text[length]) || text[length] == '.') == digits) ++length;
  const Str taken = first(text, length);
  text.remove_prefix(length);
  return taken;
}

// A decimal number of units.
std::optional<Micros> scale(Str number, Micros unit) {
  const Str whole = take_until(number, '.');
  if (contains(number, '.') || (whole.empty() && number.empty())) return std::nullopt;
  const auto count = parse_unsigned(whole.empty() ? "0" : whole, static_cast<std::uint64_t>(longest_duration / unit));
  if (!count) return std::nullopt;
  Micros total = static_cast<Micros>(*count) * unit;
  for (const char digit : number) {
    unit /= 10;
    total += (digit - '0') * unit;
  }
  return total;
}

}  // namespace

std::optional<Micros> parse_duration(Str text) {
  static constexpr std::array<Keyword<Micros>, 5> units{
      {{"ms", millisecond}, {"s", second}, {"m", minute}, {"h", hour}, {"d", 24 * hour}}};
  text = trim(text);
  if (equal_any_case(text, "never")) return never;
  if (Str rest = text; take_while(rest, true) == text) return scale(text, second);
  Micros total = 0;
  while (!text.empty()) {
    const Str number = take_while(text, true);
    const std::optional<Micros> unit = value_of(units, trim(take_while(text, false)));
    const auto part = unit ? scale(number, *unit) : std::nullopt;
    if (!part || total + *part > longest_duration) return std::nullopt;
    total += *part;
  }
  return total;
}

std::optional<bool> parse_switch(Str text) {
  if (is_one_of("1 true yes on", trim(text))) return true;
  if (is_one_of("0 false no off", trim(text))) return false;
  return std::nullopt;
}

HoldSet parse_hold_words(Str text, Str& unknown) {
  static constexpr std::array<Keyword<HoldSet>, 3> moments{
      {{"before", hold_before}, {"failure", hold_failure}, {"exit", hold_exit}}};
  HoldSet rules = 0;
  take_prefix(text, byte_order_mark);
  for (Str line; !line.empty() || !text.empty();) {
    if (line.empty()) line = take_until(text, '\n');
    line = take_until(line, '#');
    for (Str words = take_until(line, ','); !words.empty();) {
      Str word = take_word(words);
      if (word.size() > 1 && word.front() == word.back() && contains("\"'", word.front())) {
        word = skip(first(word, word.size() - 1), 1);
      }
      const HoldSet rule = value_of(moments, word).value_or(0);
      rules |= rule;
      if (rule == 0 && !word.empty()) unknown = word;
    }
  }
  return rules;
}

Str take_item(Str& list) {
  std::size_t length = 0;
  for (char quote = 0; length < list.size() && (quote != 0 || list[length] != ','); ++length) {
    const char c = list[length];
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    }
  }
  const Str item = first(list, length);
  list = skip(list, length + 1);
  return trim(item);
}

int split_words(Str line, Text& out) {
  int count = 0;
  char quote = 0;
  for (line = trim(line); !line.empty(); line = trim(line), ++count) {
    for (; !line.empty() && (quote != 0 || !is_blank(line.front())); line.remove_prefix(1)) {
      const char c = line.front();
      if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      } else {
        out.add(c);
      }
    }
    out.add('\0');
  }
  return quote == 0 ? count : -1;
}

void add_percent_decoded(Text& out, Str text) {
  while (!text.empty()) {
    const auto byte = text.size() > 2 && text[0] == '%' ? parse_hex(first(skip(text, 1), 2)) : std::nullopt;
    out.add(byte ? static_cast<char>(*byte) : text[0]);
    text.remove_prefix(byte ? 3 : 1);
  }
}

}  // namespace podinit
