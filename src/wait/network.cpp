#include "wait/network.h"

#include <sys/un.h>

#include <algorithm>

#include "os/clock.h"
#include "wait/dns/lookup.h"
#include "wait/exchange.h"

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

// The servers that were not the first to answer would count a login that is broken off.
void finish_logins(std::span<Exchange> exchanges, const Target& target) {
  const Micros deadline = read_clock() + 250 * millisecond;
  for (Exchange& exchange : exchanges) {
    for (pollfd watched = exchange.watch(); watched.fd >= 0; watched = exchange.watch()) {
      if (!wait_for(watched.fd, watched.events, exchange.is_connecting() ? 0 : time_until(deadline))) break;
      exchange.advance(target);
    }
  }
}

// Begins an exchange with each address of one host, in `room`, and returns how many. With none, `result` says why.
std::size_t begin_exchanges(const Target& target, const Endpoint& endpoint, std::span<Exchange> room,
                            ProbeResult& result) {
  FixedText<256> host;
  endpoint.add_host(host);
  if (host.view().starts_with('/')) {
    sockaddr_un address{.sun_family = AF_UNIX};
    Text(address.sun_path)
        .format(target.kind == Target::Kind::postgres ? "{}/.s.PGSQL.{}" : "{}", {host.view(), endpoint.port});
    room[0].begin(reinterpret_cast<sockaddr&>(address), sizeof address);
    return 1;
  }
  result = ProbeResult::with(Kind::lookup_silent, 0);
  Addresses addresses(endpoint.port);
  const Lookup outcome = look_up(host.view(), addresses);
  if (outcome != Lookup::found) result.kind = outcome == Lookup::absent ? Kind::no_such_host : Kind::lookup_failed;
  if (outcome == Lookup::found && target.kind == Target::Kind::dns) result.kind = Kind::met;
  const std::size_t count = result.kind == Kind::lookup_silent ? std::min(addresses.all().size(), room.size()) : 0;
  for (std::size_t i = 0; i < count; ++i) room[i].begin(addresses.all()[i].any, addresses.all()[i].size());
  return count;
}

// After a redirect, `next` gets its URL, if it names one.
void ask(const Target& target, Micros reply_limit, ProbeResult& result, Text& next) {
  std::array<Exchange, Addresses::most> exchanges;
  std::size_t count = 0;
  for (const Endpoint& endpoint : target.hosts()) {
    const std::span room = std::span(exchanges).subspan(count, exchanges.size() / target.host_count);
    count += begin_exchanges(target, endpoint, room, result);
  }
  if (count == 0) return;
  const Str location = run_exchanges(std::span(exchanges).first(count), target, reply_limit, result).location();
  if (target.kind == Target::Kind::mysql) finish_logins(std::span(exchanges).first(count), target);
  if (result.kind == Kind::redirected && !location.empty()) add_redirect_url(next, target, location);
}

ProbeResult ask_for_listener(Target target, Micros reply_limit) {
  ProbeResult result;
  FixedText<1> no_redirect;
  target.kind = Target::Kind::tcp;
  ask(target, reply_limit, result, no_redirect);
  return result;
}

}  // namespace

void probe_network(Target target, Micros reply_limit, ProbeResult& result) {
  const bool verifies = target.tls == Tls::verified;
  std::array<FixedText<longest_redirect>, most_redirects + 1> urls;  // the target points into them
  FixedText<128> shown;
  const char* not_followed = nullptr;
  for (Text& url : urls) {
    ask(target, reply_limit, result, url);
    if (result.kind != Kind::redirected) break;
    shown.cut_to(0);
    add_shown(shown, url.view());
    not_followed = follow_redirect(url, verifies, target);
    const bool lacks_tls = target.tls != Tls::none && tls_notice().empty();
    if (not_followed == nullptr && !lacks_tls) continue;
    // --http-status has not named this status, so it cannot stand in for the one that was not seen.
    result.kind = target.http->has_statuses() || not_followed == unreadable_url ? Kind::http : Kind::met;
    if (lacks_tls && result.is_met()) result = ask_for_listener(target, reply_limit);
    if (lacks_tls && (result.is_met() || result.kind == Kind::http)) not_followed = "only podinit-tls has TLS";
    break;
  }
  if (result.kind == Kind::redirected) {
    result.kind = Kind::http;
    result.add_words(", still after {} redirects", {most_redirects});
  } else if (not_followed != nullptr) {
    result.add_words(", but its redirect to '{}' is not followed: {}", {shown.view(), not_followed});
  } else if (!result.is_met() && !shown.empty()) {
    result.add_words(", after a redirect to {}", {shown.view()});
  }
}

}  // namespace podinit
