#include "base/strings.h"

#include <charconv>

namespace podinit {
namespace {

template <int Base>
std::optional<std::uint64_t> parse_digits(Str text) {
  std::uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, value, Base);
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  return value;
}

}  // namespace

bool contains(Str text, char c) { return text.find(c) != Str::npos; }

bool is_made_of(Str text, Str punctuation) {
  for (const char c : text) {
    if (!is_digit(c) && to_lower(c) == to_upper(c) && !contains(punctuation, c)) return false;
  }
  return !text.empty();
}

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
  const Str word = take_word(line);
  const bool may_be_url = contains(word, '@') || word.find("://") != Str::npos;
  return first(word, word.find_first_of(may_be_url ? "=?:" : "=?"));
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

Str value_after(Str text, Str key) {
  const std::size_t at = text.find(key);
  Str rest = at == Str::npos ? "" : skip(text, at + key.size());
  return trim(take_until(rest, '\n'));
}

std::optional<std::uint64_t> parse_unsigned(Str text, std::uint64_t most) {
  const auto value = parse_digits<10>(text);
  return value <= most ? value : std::nullopt;
}

std::optional<std::uint64_t> parse_hex(Str text) { return parse_digits<16>(text); }

std::uint64_t hash_of(Str text, std::uint64_t hash) {
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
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
