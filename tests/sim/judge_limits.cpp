// When podinit is to send SIGKILL.
#include <algorithm>

#include "sim/judge.h"

namespace sim {

bool Judge::has_limit(const Seen& one) const {
  const bool blocks = one.manner == Manner::blocks && one.pending != 0;
  if (!run_.patient || one.ignores(SIGTERM) || blocks || one.no_permission || one.doomed) return true;
  const bool was_left = config_.wait_all && status_ == 0 && one.origin == Origin::descendant;
  return config_.drain_given && !was_left && !(one.work && one.group == run_.group);
}

Micros Judge::limit_of(const Seen& one) const { return has_limit(one) ? after(one.signalled_at, config_.drain) : never; }

Due Judge::time_to_kill() const {
  if (!anyone([&](const Seen& one) { return !is_spared(one); })) return {};
  if (run_.deadline != never) return {run_.deadline, "--grace kills whatever is left"};
  if (run_.ended_at == never) return {never, "nobody is killed while the command runs"};
  Due due{0, "SIGKILL comes when everyone has reached its limit"};
  const Micros cap = std::max(run_.ended_at, run_.unlimited_seen_at) + 2 * config_.drain;
  for (const Seen* one : present_) {
    if (is_spared(*one)) continue;
    if (!has_limit(*one)) return {never, "after a request, a process has no limit"};
    const Micros turn = turn_of(*one).at;
    Micros limit = one->signalled_at != never ? limit_of(*one) : 0;
    if (one->signalled_at == never && turn != never) limit = turn + config_.drain;
    due.at = std::max(due.at, one->newcomer ? std::min(limit, cap) : limit);
  }
  return due;
}

void Judge::check_kill() {
  if (run_.killing_at != never) return;
  run_.killing_at = kernel_.now;
  const Micros blind = run_.deadline != never ? run_.deadline : after(run_.ended_at, config_.drain);
  const Due due = has_proc_ ? time_to_kill() : Due{blind, "with no /proc, everyone gets --drain"};
  require(kernel_.now >= due.at, due.rule, " (early)");
}

void Judge::check_blind_limits() const {
  if (run_.killing_at != never) return;
  require(run_.owed == 0, "with no /proc, the group gets each request at once");
  const Micros bound = run_.patient ? never : after(run_.ended_at, 2 * config_.drain + 2 * tenth);
  const bool is_anyone_left = kernel_.has_children();
  require(!is_anyone_left || kernel_.now < (run_.deadline != never ? run_.deadline : bound), "with no /proc, a drain is bounded");
}

}  // namespace sim
