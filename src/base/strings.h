// Cutting and comparing text. Nothing here throws or allocates, which rules out string_view::substr.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

namespace podinit {

// A string_view whose length is known when it is compiled from a literal. Optimising for size, GCC would call the
// standard constructor instead, and measure each literal at run time.
struct Str : std::string_view {
  using std::string_view::string_view;
  template <std::convertible_to<std::string_view> Other>
  requires std::is_class_v<Other>
  constexpr Str(const Other& text) : std::string_view(text) {}
  [[gnu::always_inline]] constexpr Str(const char* text) : std::string_view(text, __builtin_strlen(text)) {}
};

inline constexpr Str byte_order_mark = "\xef\xbb\xbf";

constexpr Str first(Str text, std::size_t count) { return {text.data(), count < text.size() ? count : text.size()}; }

constexpr Str skip(Str text, std::size_t count) {
  text.remove_prefix(count < text.size() ? count : text.size());
  return text;
}

constexpr bool has_utf16_mark(Str text) { return first(text, 2) == "\xff\xfe" || first(text, 2) == "\xfe\xff"; }

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7f; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }

bool contains(Str text, char c);
// Whether there is text, all of it ASCII letters, digits and this punctuation.
bool is_made_of(Str text, Str punctuation);
Str trim(Str text);
Str base_name(Str path);
// What may be logged of a command line: its first word, up to what would lead to a variable's value or, were
// it a URL, to a secret.
Str program_word(Str line);
bool equal_any_case(Str a, Str b);

// Each of these removes what it takes from the front of `text`.
Str take_until(Str& text, char separator);  // the separator goes too; with none, all is taken
Str take_word(Str& text);                   // blanks on either side go too
bool take_prefix(Str& text, Str prefix);
bool take_prefix_any_case(Str& text, Str prefix);

// The rest of the line that holds `key`, trimmed; empty if none does.
Str value_after(Str text, Str key);

// Decimal digits and nothing else, up to `most`.
std::optional<std::uint64_t> parse_unsigned(Str text, std::uint64_t most);

// Hexadecimal digits and nothing else.
std::optional<std::uint64_t> parse_hex(Str text);

// FNV-1a, which goes on from `hash`. It is no defence against someone who wants two texts to collide.
std::uint64_t hash_of(Str text, std::uint64_t hash = 0xcbf29ce484222325);

// The place of `word` among the blank-separated `words`, in any letter case; -1 if it is not there.
int index_in(Str words, Str word);
inline bool is_one_of(Str words, Str word) { return index_in(words, word) >= 0; }
// The word in that place; empty if there is none.
Str word_at(Str words, int index);

}  // namespace podinit
