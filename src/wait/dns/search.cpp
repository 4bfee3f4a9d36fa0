#include "wait/dns/search.h"

#include <algorithm>

#include "os/clock.h"

namespace podinit {
namespace {

constexpr std::size_t most_servers = 3;  // as in every libc

// Some servers drop every query for AAAA. These are the waits for one, once that for A has ended.
constexpr Micros wait_beside_address = second;
constexpr Micros hasty_wait = 200 * millisecond;

// The queries for one full name to one server: A and AAAA at once.
class Round {
 public:
  Round(const char* name, const Address& server, const ResolverSettings& settings) : settings_(settings) {
    queries_[0].begin(server, name, ns_t_a, settings);
    if (!settings.no_aaaa) queries_[1].begin(server, name, ns_t_aaaa, settings);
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

  [[nodiscard]] Lookup a() const { return queries_[0].outcome(); }
  [[nodiscard]] Lookup aaaa() const { return queries_[1].outcome(); }

 private:
  bool advance(Micros limit, Addresses& found) {
    std::array watched{queries_[0].watch(), queries_[1].watch()};
    if (const Result<> ready = wait_for(watched, limit); !ready) return ready.code() == EINTR;
    for (std::size_t i = 0; i < watched.size(); ++i) {
      if (watched[i].revents != 0) queries_[i].advance(found);
    }
    return true;
  }

  const ResolverSettings& settings_;
  std::array<DnsQuery, 2> queries_;
};

struct Search {
  std::span<const Address> servers;
  const ResolverSettings& settings;
  Addresses& found;
  Micros aaaa_wait = hasty_wait;
  bool left_aaaa = false;  // it went on with no answer for AAAA beside that for A

  // A later server is asked only when those before it have failed or timed out.
  Lookup ask_in_order(const char* name) {
    Lookup failure = Lookup::failed;
    for (std::size_t i = 0; i < servers.size(); ++i) {
      Round round(name, servers[i], settings);
      const Lookup outcome = round.run(aaaa_wait, found);
      left_aaaa = left_aaaa || (outcome != Lookup::silent && round.aaaa() == Lookup::silent);
      if (outcome == Lookup::found || outcome == Lookup::absent) {
        if (failure == Lookup::silent) servers = servers.subspan(i);  // or each search domain would cost a timeout
        return outcome;
      }
      failure = std::max(failure, outcome);
    }
    return failure;
  }

  // If nothing is found, the first failure.
  Lookup try_candidates(Str name) {
    Lookup result = Lookup::absent;
    Candidates candidates(name, settings);
    for (Str candidate; !(candidate = candidates.next()).empty();) {
      const Lookup outcome = ask_in_order(candidate.data());
      if (outcome == Lookup::found) return outcome;
      if (result == Lookup::absent) result = outcome;
      // Each further domain would cost another timeout.
      if (outcome == Lookup::silent) candidates.give_up_search();
    }
    return result;
  }
};

}  // namespace

Lookup search_dns(Str name, const ResolverSettings& settings, Addresses& found) {
  Addresses listed(NS_DEFAULTPORT);
  for (const Str server : settings.servers) listed.add_written(server);
  if (listed.empty()) listed.add_written("127.0.0.1");
  const std::span<const Address> servers = listed.all().first(std::min(listed.all().size(), most_servers));

  // First in haste, so that a server that drops queries for AAAA costs no timeout. But its answer may only be slow.
  Search search{servers, settings, found};
  const Lookup hasty = search.try_candidates(name);
  if (hasty == Lookup::found || !search.left_aaaa) return hasty;
  search.aaaa_wait = settings.timeout;
  return search.try_candidates(name);
}

}  // namespace podinit
