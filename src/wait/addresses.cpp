#include "wait/addresses.h"

#include <netdb.h>

#include <cstring>

#include "base/text.h"

namespace podinit {

bool Addresses::add_written(Str text) {
  const FixedText<256> terminated("{}", {text});
  const addrinfo wanted{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* parsed = nullptr;
  if (text.empty() || ::getaddrinfo(terminated.c_str(), nullptr, &wanted, &parsed) != 0) return false;
  Address address{};
  std::memcpy(&address, parsed->ai_addr, parsed->ai_addrlen);
  ::freeaddrinfo(parsed);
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
