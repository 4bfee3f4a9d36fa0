// The outcome of a call that can fail: a value, or the operation's name and an errno. Every way to the value says what
// is to happen after a failure: TRY_LET returns it, value_or names a stand-in, and get gives null.
#pragma once

#include <utility>

namespace podinit {

struct Error {
  const char* operation = nullptr;  // static text
  int code = 0;
};

template <class T = int>
class [[nodiscard]] Result {
 public:
  Result() = default;
  Result(T value) : value_(std::move(value)) {}
  Result(Error error) : code_(error.code), operation_(error.operation) {}

  explicit operator bool() const { return code_ == 0; }
  // Null after a failure: `if (const T* value = result.get())`.
  [[nodiscard]] T* get() & { return code_ == 0 ? &value_ : nullptr; }
  [[nodiscard]] const T* get() const& { return code_ == 0 ? &value_ : nullptr; }
  [[nodiscard]] T value_or(T fallback) const& { return code_ == 0 ? value_ : fallback; }
  [[nodiscard]] int code() const { return code_; }
  [[nodiscard]] Error error() const { return {operation_, code_}; }
  [[nodiscard]] T value_or(T fallback) && { return code_ == 0 ? std::move(value_) : std::move(fallback); }

  // For a call whose failure changes nothing that podinit could do.
  void ignore() const {}

 private:
  T value_{};
  int code_ = 0;
  const char* operation_ = nullptr;
};

}  // namespace podinit

// Returns the error of a failed Result from the calling function.
#define TRY(...)                                                        \
  do {                                                                  \
    if (const auto tried = (__VA_ARGS__); !tried) return tried.error(); \
  } while (false)

// The same, but otherwise declares the variable `name` with its value.
#define TRY_LET(name, ...)                          \
  auto name##_result = (__VA_ARGS__);               \
  if (!name##_result) return name##_result.error(); \
  auto name = std::move(name##_result).value_or({}) /* NOLINT(bugprone-macro-parentheses) */
