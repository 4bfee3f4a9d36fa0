// The addresses that a name has, each with a port.
#pragma once

#include <netinet/in.h>

#include <array>
#include <span>

#include "base/strings.h"

namespace podinit {

union Address {
  sockaddr_in6 v6;
  sockaddr_in v4;
  sockaddr any;

  [[nodiscard]] socklen_t size() const { return any.sa_family == AF_INET ? sizeof v4 : sizeof v6; }
};

class Addresses {
 public:
  static constexpr std::size_t most = 48;  // any more are left out

  explicit Addresses(std::uint16_t port) : port_(port) {}

  // An address in any form that libc takes, with its zone. False if `text` is none.
  bool add_written(Str text);
  // The 4 bytes of an IPv4 address, or the 16 of an IPv6 one.
  void add_packed(std::span<const unsigned char> bytes);

  [[nodiscard]] std::span<const Address> all() const { return {items_.data(), count_}; }
  [[nodiscard]] bool empty() const { return count_ == 0; }

 private:
  void add(Address address);

  std::array<Address, most> items_{};
  std::size_t count_ = 0;
  std::uint16_t port_;
};

}  // namespace podinit
