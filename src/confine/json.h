// JSON for reading, on the jsmn tokenizer. jsmn lets a missing comma or a misspelt `true` pass, so its tokens are
// checked against the grammar here. The first fault is kept, with its line and column; later reads return nothing.
#pragma once

#include <cstddef>

#include "base/text.h"

namespace podinit {

class Json {
 public:
  static constexpr std::size_t longest = 1 << 20;
  static constexpr int deepest = 32;

  // A value, by the number of its token.
  using Node = int;
  static constexpr Node none = -1;
  static constexpr Node root = 0;
  using String = FixedText<64>;

  // How much room the tokens of a text of this size may need.
  static std::size_t room_for(std::size_t size);
  Json(Str text, std::span<std::byte> room, Text& error, Text& warnings);

  [[nodiscard]] bool failed() const { return !error_.empty(); }
  void fail(Node at, const char* pattern, Args args = {});

  // Gives each of the blank-separated `keys` its value, or `none` where it is absent or null.
  // Comment keys are skipped. Any other key is a warning if it holds a string, and otherwise a fault, since it may be a
  // misspelt rule. So is a repeated one.
  void read_object(Node object, Str keys, std::span<Node> values);
  // The first element of an array, and the one after an element; `none` at the end, and for an absent array.
  Node first_in(Node array);
  [[nodiscard]] Node next(Node element) const;
  // These leave an absent value empty, or 0.
  Str read_string(Node node, String& out);
  std::uint64_t read_number(Node node, std::uint64_t most);

 private:
  struct Token;

  void fail_at(std::size_t offset, const char* pattern, Args args = {});
  void check_depth();
  bool check_value(Node& node, std::size_t& at);
  bool take_mark(char mark, std::size_t& at) const;
  bool is(Node node, int type, const char* what);
  [[nodiscard]] Str text_of(Node node) const;
  [[nodiscard]] Node past(Node node) const;

  Str text_;
  Text& error_;
  Text& warnings_;
  Token* tokens_;
  int count_ = 0;
};

}  // namespace podinit
