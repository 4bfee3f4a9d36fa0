#include "base/text.h"

#include <charconv>
#include <cstring>

#include "base/signals.h"
#include "base/time.h"

namespace podinit {

std::size_t character_length(Str text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char c : skip(first(text, length), 1)) {
    if ((c & 0xc0) != 0x80) return 0;
    code = code << 6 | static_cast<std::uint32_t>(c & 0x3f);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code < 0xe000;
  return overlong || surrogate || code > 0x10ffff ? 0 : length;
}

void Text::add(char c) {
  if (size_ + 1 == buffer_.size()) {
    overflowed_ = true;
    return;
  }
  buffer_[size_++] = c;
  buffer_[size_] = '\0';
}

void Text::add(Str text) {
  for (const char c : text) add(c);
}

void Text::cut_to(std::size_t size) {
  if (size < size_) size_ = size;
  buffer_[size_] = '\0';
  overflowed_ = false;
}

void Text::format(const char* pattern, Args args) {
  const Arg* next = args.begin();
  for (const char* at = pattern; *at != '\0'; ++at) {
    const bool opens = at[0] == '{' && at[1] != '\0' && next != args.end();
    if (opens && (at[1] == '}' || at[2] == '}')) {
      add_argument(at[1], *next++);
      at += at[1] == '}' ? 1 : 2;
    } else {
      add(*at);
    }
  }
}

void Text::add_argument(char style, const Arg& arg) {
  if (arg.text_ == nullptr) {
    switch (style) {
      case 's': return add_signal(static_cast<int>(arg.number_));
      case 't': return add_duration(arg.number_);
      case 'e': return add(std::strerror(static_cast<int>(arg.number_)));
      default: return add_number(arg.number_);
    }
  }
  const Str text = arg.number_ < 0 ? Str(arg.text_) : Str(arg.text_, static_cast<std::size_t>(arg.number_));
  if (style == 'j') add('"');
  style == '}' ? add(text) : add_escaped(text, style == 'j');
  if (style == 'j') add('"');
}

void Text::add_number(std::int64_t number) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  add({digits.data(), static_cast<std::size_t>(end - digits.data())});
}

void Text::add_signal(int signal) {
  const Str name = signal_name(signal);
  if (!name.empty()) return format("SIG{}", {name});
  if (signal < first_realtime_signal) return format("signal {}", {signal});
  format("SIGRTMIN+{}", {signal - first_realtime_signal});
}

// In the form that the options take: 500ms, 1.5s, 1h30m.
void Text::add_duration(Micros duration) {
  if (duration == never) return add("never");
  if (duration > 0 && duration < second) return format("{}ms", {duration / millisecond});
  const Micros seconds = duration % minute / second;
  const Micros tenths = duration < minute ? duration % second / (second / 10) : 0;
  if (duration >= hour) format("{}h", {duration / hour});
  if (duration % hour >= minute) format("{}m", {duration % hour / minute});
  if (seconds > 0 || duration < minute) format(tenths > 0 ? "{}.{}s" : "{}s", {seconds, tenths});
}

void Text::add_escaped(Str text, bool json) {
  constexpr Str hex = "0123456789abcdef";
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const Str character = first(text, length == 0 ? 1 : length);
    text.remove_prefix(character.size());
    // U+0080 to U+009F are controls too, and their last byte is their code.
    const auto code = static_cast<unsigned char>(character.back());
    const bool control = length == 1 ? is_control(character.front()) : character.front() == '\xc2' && code < 0xa0;
    if (length == 0 && json) {
      add("\\ufffd");
    } else if (const std::size_t known = Str("\n\r\t").find(character.front()); known != Str::npos) {
      add('\\');
      add("nrt"[known]);
    } else if (length == 0 || control) {
      add(json ? "\\u00" : "\\x");
      add(hex[code / 16U]);
      add(hex[code % 16U]);
    } else {
      if (json && (code == '"' || code == '\\')) add('\\');
      add(character);
    }
  }
}

}  // namespace podinit
