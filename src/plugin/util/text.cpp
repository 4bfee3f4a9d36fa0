#include "plugin/util/text.h"

#include <random>

#include "base/text.h"

namespace plugin {

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string join(const Words& words, const std::string& separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::string random_suffix() {
  const std::string_view letters = "bcdfghjklmnpqrstvwxz2456789";
  std::random_device random;
  std::string suffix(5, ' ');
  for (char& letter : suffix) letter = letters[random() % letters.size()];
  return suffix;
}

std::string printable(const std::string& text) {
  std::vector<char> room(4 * text.size() + 1);
  podinit::Text escaped(room);
  escaped.format("{v}", {podinit::Str(text)});
  return std::string(escaped.view());
}

std::string quote(const Words& words) {
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const char* plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@%=";
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) {
      const auto code = static_cast<unsigned char>(c);
      if ((code < ' ' && c != '\n') || code == 0x7f) {
        line += "'\"$(printf '\\" + std::to_string(code / 64) + std::to_string(code / 8 % 8) +
                std::to_string(code % 8) + "')\"'";
      } else {
        line += c == '\'' ? std::string("'\\''") : std::string(1, c);
      }
    }
    line += '\'';
  }
  return line;
}

}  // namespace plugin
