// Zeroed memory straight from the kernel. A page costs nothing until it is touched, and all go back at the end.
#pragma once

#include <cerrno>
#include <cstddef>
#include <span>

#include "base/result.h"

namespace podinit {

inline constexpr Error no_memory{"mmap", ENOMEM};

class Pages {
 public:
  enum class Sharing : bool { none, with_children };

  Pages() = default;
  // Empty if the kernel has no room.
  explicit Pages(std::size_t size, Sharing sharing = Sharing::none);
  Pages(Pages&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Pages& operator=(Pages&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Pages();

  // For types that need no construction.
  template <class T = char>
  [[nodiscard]] std::span<T> as() const {
    return {static_cast<T*>(static_cast<void*>(bytes_.data())), bytes_.size() / sizeof(T)};
  }
  [[nodiscard]] bool empty() const { return bytes_.empty(); }

 private:
  std::span<std::byte> bytes_;
};

// Gives back the pages of the stack that deeper calls have touched.
void release_unused_stack();

}  // namespace podinit
