#include "wait/dns/addresses.h"

#include <arpa/inet.h>
#include <net/if.h>

#include <cstring>
#include <limits>

#include "base/text.h"

namespace podinit {

bool Addresses::add_written(Str text) {
  Address address{};
  if (::inet_aton(FixedText<256>("{}", {text}).c_str(), &address.v4.sin_addr) != 0) {
    address.v4.sin_family = AF_INET;
    add(address);
    return true;
  }
  const bool has_zone = contains(text, '%');
  address.v6 = {.sin6_family = AF_INET6};
  if (::inet_pton(AF_INET6, FixedText<256>("{}", {take_until(text, '%')}).c_str(), &address.v6.sin6_addr) != 1) {
    return false;
  }
  if (has_zone) {
    const auto number = parse_unsigned(text, std::numeric_limits<std::uint32_t>::max());
    address.v6.sin6_scope_id =
        number ? static_cast<std::uint32_t>(*number) : ::if_nametoindex(FixedText<32>("{}", {text}).c_str());
    if (!number && address.v6.sin6_scope_id == 0) return false;
  }
  add(address);
  return true;
}

void Addresses::add_packed(std::span<const unsigned char> bytes) {
  Address address{};
  if (bytes.size() == sizeof(in_addr)) {
    address.v4 = {.sin_family = AF_INET};
    std::memcpy(&address.v4.sin_addr, bytes.data(), sizeof(in_addr));
  } else {
    address.v6.sin6_family = AF_INET6;
    std::memcpy(&address.v6.sin6_addr, bytes.data(), sizeof(in6_addr));
  }
  add(address);
}

void Addresses::add(Address address) {
  (address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port) = htons(port_);
  if (count_ < most) items_[count_++] = address;
}

}  // namespace podinit
