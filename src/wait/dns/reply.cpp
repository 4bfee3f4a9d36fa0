#include "wait/dns/reply.h"

#include <arpa/nameser.h>

#include <algorithm>

namespace podinit {
namespace {

// Places in the header.
constexpr std::size_t flags_at = 2;
constexpr std::size_t question_count_at = 4;
constexpr std::size_t answer_count_at = 6;
constexpr std::size_t other_counts_at = 8;

Str question_in(std::span<const unsigned char> message, std::size_t query_size) {
  return skip(first({reinterpret_cast<const char*>(message.data()), message.size()}, query_size), NS_HFIXEDSZ);
}

DnsReply read_answers(std::span<const unsigned char> query, std::span<unsigned char> reply, Addresses& found) {
  const int count = static_cast<int>(ns_get16(&reply[answer_count_at]));
  // libc refuses a whole message for a flaw behind its answers, such as padding, so it is shown no more than those.
  const int size = ns_skiprr(reply.data() + query.size(), reply.data() + reply.size(), ns_s_an, count);
  std::fill(&reply[other_counts_at], &reply[NS_HFIXEDSZ], 0);
  ns_msg message;
  if (size < 0 || ns_initparse(reply.data(), static_cast<int>(query.size()) + size, &message) != 0) {
    return DnsReply::failure;
  }
  const unsigned type = ns_get16(&query[query.size() - NS_QFIXEDSZ]);
  const std::size_t length = type == ns_t_a ? sizeof(in_addr) : sizeof(in6_addr);
  DnsReply verdict = DnsReply::no_address;
  ns_rr record;
  for (int index = 0; index < count && ns_parserr(&message, ns_s_an, index, &record) == 0; ++index) {
    if (record.type != type || record.rr_class != ns_c_in || record.rdlength != length) continue;
    found.add_packed({record.rdata, length});
    verdict = DnsReply::addresses;
  }
  return verdict;
}

}  // namespace

DnsReply read_dns_reply(std::span<const unsigned char> query, std::span<unsigned char> reply, Addresses& found) {
  constexpr unsigned is_reply = 0x8000;
  constexpr unsigned is_truncated = 0x200;
  if (reply.size() < NS_HFIXEDSZ || ns_get16(reply.data()) != ns_get16(query.data())) return DnsReply::unrelated;
  const unsigned flags = ns_get16(&reply[flags_at]);
  if ((flags & is_reply) == 0) return DnsReply::unrelated;
  const unsigned code = flags & 0xf;
  const bool failed = code != ns_r_noerror && code != ns_r_nxdomain;
  const unsigned questions = ns_get16(&reply[question_count_at]);
  const bool is_ours =
      questions == 1 && equal_any_case(question_in(query, query.size()), question_in(reply, query.size()));
  // Some servers leave the question out when they have no answer to give.
  if (!is_ours && questions != 0) return DnsReply::unrelated;
  if (failed) return DnsReply::failure;
  if ((flags & is_truncated) != 0) return DnsReply::truncated;
  if (!is_ours) return DnsReply::unrelated;
  return code == ns_r_nxdomain ? DnsReply::no_address : read_answers(query, reply, found);
}

}  // namespace podinit
