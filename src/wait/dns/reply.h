// What a name server's reply says about a query for A or AAAA.
#pragma once

#include "wait/dns/addresses.h"

namespace podinit {

enum class DnsReply : std::uint8_t { unrelated, truncated, failure, no_address, addresses };

// `query` is a header and one question. `reply` is changed, and its addresses are added to `found`.
DnsReply read_dns_reply(std::span<const unsigned char> query, std::span<unsigned char> reply, Addresses& found);

}  // namespace podinit
