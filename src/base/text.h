// Text built in a buffer of fixed size. What does not fit is cut off, and the text is always NUL-terminated.
#pragma once

#include <array>
#include <concepts>
#include <initializer_list>
#include <span>

#include "base/strings.h"

namespace podinit {

// One argument of a format: text or a number.
class Arg {
 public:
  Arg(Str text) : text_(text.empty() ? "" : text.data()), number_(static_cast<std::int64_t>(text.size())) {}
  Arg(const char* text) : text_(text), number_(-1) {}
  template <std::integral T>
  Arg(T number) : number_(static_cast<std::int64_t>(number)) {}

 private:
  friend class Text;
  const char* text_ = nullptr;
  std::int64_t number_;  // with text: its length, or -1 for up to the NUL
};

using Args = std::initializer_list<Arg>;

class Text {
 public:
  // `buffer` has room for the NUL at least.
  explicit Text(std::span<char> buffer) : buffer_(buffer) { buffer_[0] = '\0'; }
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  void add(char c);
  void add(Str text);

  // Each place takes the next argument:
  //   {} as it is     {s} a signal's name     {t} a duration     {e} an errno's description
  //   {v} text with all that a terminal would act on escaped     {j} text as a JSON string
  void format(const char* pattern, Args args = {});

  void cut_to(std::size_t size);

  [[nodiscard]] Str view() const { return {buffer_.data(), size_}; }
  [[nodiscard]] const char* c_str() const { return buffer_.data(); }
  [[nodiscard]] char* data() { return buffer_.data(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool overflowed() const { return overflowed_; }

 private:
  void add_argument(char style, const Arg& arg);
  void add_number(std::int64_t number);
  void add_signal(int signal);
  void add_duration(std::int64_t duration);
  void add_escaped(Str text, bool json);

  std::span<char> buffer_;
  std::size_t size_ = 0;
  bool overflowed_ = false;
};

template <std::size_t Capacity>
struct TextStorage {
  std::array<char, Capacity> storage;  // left unset, so that an unused page stays untouched
};

// Text with its own buffer.
template <std::size_t Capacity>
class FixedText : private TextStorage<Capacity>, public Text {
 public:
  FixedText() : Text(this->storage) {}
  FixedText(const char* pattern, Args args) : FixedText() { format(pattern, args); }
};

// A path that is part of a longer text, with the NUL that the kernel needs.
class Path : public FixedText<4096> {
 public:
  explicit Path(Str path) { add(path); }
};

// The length of the well-formed UTF-8 character that `text` begins with; 0 if there is none.
std::size_t character_length(Str text);

}  // namespace podinit
