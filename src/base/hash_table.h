// Values by number, in storage that someone else owns.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace podinit {

template <class T>
class HashTable {
 public:
  struct Slot {
    std::uint64_t key = 0;  // 0 while it is free
    T value = {};
  };

  // Empty, with room for `keys` keys. `storage` has more slots than that.
  HashTable(std::span<Slot> storage, std::size_t keys) : slots_(storage.first(std::min(storage.size(), 2 * keys + 1))) {
    std::ranges::fill(slots_, Slot{});
  }

  // Adds the key, which is not 0, if it is new.
  T& operator[](std::uint64_t key) {
    Slot& slot = slot_for(key);
    slot.key = key;
    return slot.value;
  }
  // The default value if the key is not there.
  [[nodiscard]] const T& find(std::uint64_t key) const { return slot_for(key).value; }

 private:
  [[nodiscard]] Slot& slot_for(std::uint64_t key) const {
    std::size_t at = static_cast<std::uint32_t>(key * 0x9e3779b97f4a7c15 >> 32) % slots_.size();
    while (slots_[at].key != 0 && slots_[at].key != key) at = (at + 1) % slots_.size();
    return slots_[at];
  }

  std::span<Slot> slots_;
};

}  // namespace podinit
