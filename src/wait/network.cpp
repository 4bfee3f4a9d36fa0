#include "wait/network.h"

#include <sys/un.h>

#include <algorithm>

#include "os/clock.h"
#include "wait/exchange.h"
#include "wait/lookup.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;
using Tls = Target::Tls;

constexpr Micros connect_limit = 2 * second;
constexpr int most_redirects = 10;

// Until one of them decides, so that a silent address holds up none of the others.
const Exchange& run_exchanges(std::span<Exchange> exchanges, const Target& target, Micros reply_limit,
                              ProbeResult& result) {
  std::array<pollfd, Addresses::most> watched;
  for (const Micros start = read_clock();;) {
    const Exchange* best = exchanges.data();
    Micros limit = 0;
    for (std::size_t i = 0; i < exchanges.size(); ++i) {
      watched[i] = exchanges[i].watch();
      if (exchanges[i].result().kind > best->result().kind) best = &exchanges[i];
      if (watched[i].fd >= 0) limit = std::max(limit, exchanges[i].is_connecting() ? connect_limit : reply_limit);
    }
    result = best->result();
    const Micros left = time_until(start + limit);
    if (result.kind >= Kind::redirected || left == 0) return *best;
    if (wait_for(std::span(watched).first(exchanges.size()), left).value_or(0) == 0) return *best;
    for (std::size_t i = 0; i < exchanges.size(); ++i) {
      if (watched[i].revents != 0) exchanges[i].advance(target);
    }
  }
}

// After a redirect, `next` gets its URL, if it names one.
void ask(const Target& target, Micros reply_limit, ProbeResult& result, Text& next) {
  FixedText<256> host;
  target.add_host(host);
  std::array<Exchange, Addresses::most> exchanges;
  std::size_t count = 0;
  if (host.view().starts_with('/')) {
    sockaddr_un address{.sun_family = AF_UNIX};
    Text(address.sun_path).format("{}/.s.PGSQL.{}", {host.view(), target.port});
    exchanges[count++].begin(reinterpret_cast<sockaddr&>(address), sizeof address);
  } else {
    result = ProbeResult::with(Kind::lookup_silent, 0);
    Addresses addresses(target.port);
    if (const Lookup outcome = look_up(host.view(), addresses); outcome != Lookup::found) {
      result.kind = outcome == Lookup::absent ? Kind::no_such_host : Kind::lookup_failed;
      return;
    }
    if (target.kind == Target::Kind::dns) return void(result.kind = Kind::met);
    for (const Address& address : addresses.all()) exchanges[count++].begin(address.any, address.size());
  }
  const Str location = run_exchanges(std::span(exchanges).first(count), target, reply_limit, result).location();
  if (result.kind == Kind::redirected && !location.empty()) add_redirect_url(next, target, location);
}

// Null if `target` has become the redirect's. Otherwise, why it is not followed.
const char* follow(const Text& url, Target& target, bool verifies) {
  Target next;
  if (url.overflowed() || parse_target(url.view(), next) != nullptr || next.kind != Target::Kind::http) {
    return "it names no HTTP URL";
  }
  if (!equal_any_case(next.host, target.host)) return "that is another host";
  if (next.tls != Tls::none && tls_notice().empty()) return "only podinit-tls has TLS";
  if (next.tls != Tls::none) next.tls = verifies ? Tls::verified : Tls::unverified;
  const bool leaves_tls = target.tls != Tls::none && next.tls == Tls::none;
  if (next.credentials.empty() && !leaves_tls) next.credentials = target.credentials;
  target = next;
  return nullptr;
}

}  // namespace

void probe_network(Target target, Micros reply_limit, ProbeResult& result) {
  const bool verifies = target.tls == Tls::verified;
  std::array<FixedText<longest_target>, most_redirects + 1> urls;  // the target points into them
  FixedText<128> shown;
  for (Text& url : urls) {
    ask(target, reply_limit, result, url);
    if (result.kind != Kind::redirected) {
      if (!result.is_met() && !shown.empty()) result.add_words(", after a redirect to {}", {shown.view()});
      return;
    }
    shown.cut_to(0);
    add_redacted(shown, url.view());
    if (const char* reason = follow(url, target, verifies)) {
      result = ProbeResult::saying(Kind::met, ", but its redirect to '{}' is not followed: {}", {shown.view(), reason});
      return;
    }
  }
  result.kind = Kind::http;
  result.add_words(", still after {} redirects", {most_redirects});
}

}  // namespace podinit
