#include "base/strings.h"

namespace podinit {

bool contains(Str text, char c) { return text.find(c) != Str::npos; }

Str trim(Str text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

Str base_name(Str path) {
  const std::size_t slash = path.rfind('/');
  return slash == Str::npos ? path : skip(path, slash + 1);
}

Str program_word(Str line) {
  Str word = take_word(line);
  return take_until(word, '=');
}

bool equal_any_case(Str a, Str b) {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (to_lower(a[i]) != to_lower(b[i])) return false;
  }
  return true;
}

Str take_until(Str& text, char separator) {
  const Str taken = first(text, text.find(separator));
  text = skip(text, taken.size() + 1);
  return taken;
}

Str take_word(Str& text) {
  text = trim(text);
  std::size_t length = 0;
  while (length < text.size() && !is_blank(text[length])) ++length;
  const Str word = first(text, length);
  text = trim(skip(text, length));
  return word;
}

bool take_prefix(Str& text, Str prefix) {
  if (first(text, prefix.size()) != prefix) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_prefix_any_case(Str& text, Str prefix) {
  if (!equal_any_case(first(text, prefix.size()), prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::uint64_t> parse_unsigned(Str text, std::uint64_t most) {
  if (text.empty()) return std::nullopt;
  std::uint64_t value = 0;
  for (const char c : text) {
    if (!is_digit(c) || __builtin_mul_overflow(value, 10U, &value) || __builtin_add_overflow(value, c - '0', &value)) {
      return std::nullopt;
    }
  }
  if (value > most) return std::nullopt;
  return value;
}

std::uint64_t parse_hex(Str text) {
  std::uint64_t value = 0;
  for (const char c : text) {
    value = value << 4 | (static_cast<unsigned>(is_digit(c) ? c - '0' : to_lower(c) - 'a' + 10) & 15);
  }
  return value;
}

int index_in(Str words, Str word) {
  for (int index = 0; !words.empty(); ++index) {
    if (equal_any_case(take_word(words), word)) return index;
  }
  return -1;
}

Str word_at(Str words, int index) {
  Str word;
  for (; index >= 0; --index) word = take_word(words);
  return word;
}

}  // namespace podinit
