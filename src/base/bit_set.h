// A set of the numbers below `Size`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace podinit {

template <std::size_t Size>
class BitSet {
 public:
  // `number` is below `Size`.
  void add(std::size_t number) { bytes_[number / 8] |= static_cast<std::uint8_t>(1U << number % 8); }
  [[nodiscard]] bool has(std::size_t number) const {
    return number < Size && (bytes_[number / 8] >> number % 8 & 1) != 0;
  }

 private:
  std::array<std::uint8_t, (Size + 7) / 8> bytes_{};
};

}  // namespace podinit
