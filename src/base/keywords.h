// Words that stand for values, as in an option or a protocol.
#pragma once

#include <array>

#include "base/strings.h"

namespace podinit {

// It holds no pointer, so that a table of them needs no relocation, and dirties no page of an idle podinit.
template <class T>
struct Keyword {
  char word[16];  // NOLINT(modernize-avoid-c-arrays): a literal initialises it
  T value;
};

// In any letter case.
template <class Keywords>
auto value_of(const Keywords& keywords, Str word) -> std::optional<decltype(keywords[0].value)> {
  for (const auto& keyword : keywords) {
    if (equal_any_case(keyword.word, word)) return keyword.value;
  }
  return std::nullopt;
}

template <class T, std::size_t Count>
const char* word_for(const std::array<Keyword<T>, Count>& keywords, T value, const char* otherwise = "") {
  for (const Keyword<T>& keyword : keywords) {
    if (keyword.value == value) return keyword.word;
  }
  return otherwise;
}

}  // namespace podinit
