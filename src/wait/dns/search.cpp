#include "wait/dns/search.h"

#include <algorithm>

#include "os/clock.h"

namespace podinit {
namespace {

constexpr std::size_t most_servers = 3;  // as in every libc

// Some servers drop every query for AAAA. These are the waits for one, once that for A has ended.
constexpr Micros wait_beside_address = second;
constexpr Micros hasty_wait = 200 * millisecond;

// The queries for one full name: A and AAAA, to each server at once.
class Round {
 public:
  Round(const char* name, std::span<const Address> servers, const ResolverSettings& settings) : settings_(settings) {
    for (std::size_t i = 0; i < servers.size(); ++i) {
      queries_[i].begin(servers[i], name, ns_t_a, settings);
      if (!settings.no_aaaa) queries_[most_servers + i].begin(servers[i], name, ns_t_aaaa, settings);
    }
  }

  // `aaaa_wait` holds where the query for A has ended with no address.
  Lookup run(Micros aaaa_wait, Addresses& found) {
    const Micros interval = settings_.timeout / settings_.attempts;
    Micros now = read_clock();
    Micros deadline = now + settings_.timeout;
    for (Micros repeat_at = now + interval; now < deadline && (a() == Lookup::silent || aaaa() == Lookup::silent);) {
      if (now >= repeat_at) {
        for (DnsQuery& query : queries_) query.repeat();
        repeat_at += interval;
      } else if (!advance(std::min(deadline, repeat_at) - now, found)) {
        break;
      }
      now = read_clock();
      const Micros wait = a() == Lookup::found ? wait_beside_address : aaaa_wait;
      if (a() != Lookup::silent) deadline = std::min(deadline, now + wait);
    }
    return aaaa() == Lookup::found ? Lookup::found : a();
  }

  [[nodiscard]] Lookup a() const { return best_from(0); }
  [[nodiscard]] Lookup aaaa() const { return best_from(most_servers); }

 private:
  [[nodiscard]] Lookup best_from(std::size_t start) const {
    Lookup best = Lookup::failed;
    for (std::size_t i = start; i < start + most_servers; ++i) best = std::max(best, queries_[i].outcome());
    return best;
  }

  // A family that has its addresses takes no more, or each server would add the same ones.
  bool advance(Micros limit, Addresses& found) {
    const auto is_open = [this](std::size_t i) { return (i < most_servers ? a() : aaaa()) != Lookup::found; };
    std::array<pollfd, 2 * most_servers> watched;
    for (std::size_t i = 0; i < watched.size(); ++i) watched[i] = is_open(i) ? queries_[i].watch() : pollfd{-1, 0, 0};
    if (const Result<> ready = wait_for(watched, limit); !ready) return ready.code() == EINTR;
    for (std::size_t i = 0; i < watched.size(); ++i) {
      if (watched[i].revents != 0 && is_open(i)) queries_[i].advance(found);
    }
    return true;
  }

  const ResolverSettings& settings_;
  std::array<DnsQuery, 2 * most_servers> queries_;  // those for A, then those for AAAA
};

struct Pass {
  Lookup outcome = Lookup::absent;  // if nothing is found, the first failure
  bool left_aaaa = false;           // it went on with no answer for AAAA beside that for A
};

Pass try_candidates(Str name, std::span<const Address> servers, const ResolverSettings& settings, Micros aaaa_wait,
                    Addresses& found) {
  Pass pass;
  Candidates candidates(name, settings);
  for (Str candidate; !(candidate = candidates.next()).empty();) {
    Round round(candidate.data(), servers, settings);
    const Lookup outcome = round.run(aaaa_wait, found);
    if (outcome == Lookup::found) return {outcome};
    if (pass.outcome == Lookup::absent) pass.outcome = outcome;
    if (outcome != Lookup::silent && round.aaaa() == Lookup::silent) pass.left_aaaa = true;
    // Each further domain would cost another timeout.
    if (outcome == Lookup::silent) candidates.give_up_search();
  }
  return pass;
}

}  // namespace

Lookup search_dns(Str name, const ResolverSettings& settings, Addresses& found) {
  Addresses listed(NS_DEFAULTPORT);
  for (const Str server : settings.servers) listed.add_written(server);
  if (listed.empty()) listed.add_written("127.0.0.1");
  const std::span<const Address> servers = listed.all().first(std::min(listed.all().size(), most_servers));

  // First in haste, so that neither a dead server nor a dropped query costs a timeout.
  const Pass hasty = try_candidates(name, servers, settings, hasty_wait, found);
  const bool may_have_missed = hasty.left_aaaa || (servers.size() > 1 && hasty.outcome != Lookup::silent);
  if (hasty.outcome == Lookup::found || !may_have_missed) return hasty.outcome;

  // The quickest to deny a name need not be the first in the list, and an answer for AAAA may only have been slow.
  for (const Address& server : servers) {
    const Lookup alone = try_candidates(name, {&server, 1}, settings, settings.timeout, found).outcome;
    if (alone == Lookup::found || alone == Lookup::absent) return alone;
  }
  return hasty.outcome;
}

}  // namespace podinit
