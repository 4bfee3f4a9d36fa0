// JSON for reading, parsed by json-c. The first fault is kept, with its line and column; later reads return nothing.
#pragma once

#include <cstddef>

#include "base/text.h"

struct json_object;

namespace podinit {

class Json {
 public:
  static constexpr std::size_t longest = 1 << 20;
  static constexpr int deepest = 32;

  using Node = json_object*;
  static constexpr Node none = nullptr;  // NOLINT(misc-misplaced-const)
  using String = FixedText<64>;

  Json(Str text, Text& error, Text& warnings);
  Json(const Json&) = delete;
  Json& operator=(const Json&) = delete;
  ~Json();

  [[nodiscard]] Node root() const { return root_; }
  [[nodiscard]] bool failed() const { return !error_.empty(); }
  // `place` is a value or a key of the tree.
  void fail(const void* place, const char* pattern, Args args = {});

  // Gives each of the blank-separated `keys` its value, or `none` where it is absent or null.
  // Comment keys are skipped. Any other key is a warning if it holds a string, and otherwise a fault, since it may be a
  // misspelt rule. So is a repeated one.
  void read_object(Node object, Str keys, std::span<Node> values);
  // These leave an absent value empty, or 0.
  std::span<const Node> read_list(Node array);
  Str read_string(Node node, String& out);
  std::uint64_t read_number(Node node, std::uint64_t most);

 private:
  void parse();
  void refuse_lax_words();
  void refuse_repeated_keys();
  void fail_at_offset(std::size_t offset, const char* pattern, Args args = {});
  bool is(Node node, int type, const char* what);

  Str text_;
  Text& error_;
  Text& warnings_;
  Node root_ = none;
};

}  // namespace podinit
