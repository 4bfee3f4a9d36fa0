// A vector in storage that someone else owns. It never grows past that.
#pragma once

#include <cstddef>
#include <span>

namespace podinit {

template <class T>
class Vector {
 public:
  Vector() = default;
  explicit Vector(std::span<T> storage) : storage_(storage) {}

  // False, and no change, when there is no room.
  bool push(const T& item) {
    if (size_ == storage_.size()) return false;
    storage_[size_++] = item;
    return true;
  }
  void cut_to(std::size_t size) { size_ = size < size_ ? size : size_; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return storage_.size(); }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T& operator[](std::size_t index) const { return storage_[index]; }
  [[nodiscard]] T* begin() const { return storage_.data(); }
  [[nodiscard]] T* end() const { return storage_.data() + size_; }

 private:
  std::span<T> storage_;
  std::size_t size_ = 0;
};

// Takes room for `count` items off the front of `storage`, which is aligned for them.
template <class T>
std::span<T> carve(std::span<std::byte>& storage, std::size_t count) {
  const std::span<T> taken(static_cast<T*>(static_cast<void*>(storage.data())), count);
  storage = storage.subspan(taken.size_bytes());
  return taken;
}

}  // namespace podinit
