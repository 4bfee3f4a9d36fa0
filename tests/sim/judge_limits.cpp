// When podinit is to send SIGKILL.
#include <algorithm>

#include "sim/judge.h"

namespace sim {

bool Judge::has_limit(const Seen& one) const {
  if (!requested_ || is_immune(one) || keeps_blocked(one) || one.of_ignorer) return true;
  if (run_.left_to_run && one.origin == Origin::descendant) return false;
  return config_.drain_given && !(run_.by_request && one.work && run_.group != 0 && one.group == run_.group);
}

// One whose signal waits for the end of another has that other's limit.
Micros Judge::limit_of(const Seen& one) const {
  if (one.hung_up_at != never || (has_had_it(one) && !one.is_interactive())) return one.signalled_at + config_.drain;
  if (one.handler_gone_at != never) return one.handler_gone_at + config_.drain;
  const Micros turn = turn_of(one).at;
  return turn != never ? turn + config_.drain : 0;
}

Due Judge::time_to_kill() const {
  if (!anyone([&](const Seen& one) { return !is_spared(one); })) return {};
  if (run_.deadline != never) return {run_.deadline, "--grace kills whatever is left"};
  if (run_.ended_at == never) return {never, "nobody is killed while the command runs"};
  Due due{run_.ended_at + std::min(tenth, config_.drain), "SIGKILL comes when everyone has reached its limit"};
  const Micros turn = run_.bystanders.begins_at;
  const Micros put_off_until = after(std::max({run_.ended_at, run_.unlimited_seen_at, turn}), 2 * config_.drain);
  for (const Seen* one : present_) {
    if (is_spared(*one)) continue;
    if (!has_limit(*one)) return {never, "after a request, a process has no limit"};
    if (kernel_.now < side_of(*one).begins_at) return {never, "nobody is killed before the turn of its side"};
    const bool is_new = one->start_time() + start_time_step > side_of(*one).begins_at;
    due.at = std::max(due.at, std::min(limit_of(*one), is_new ? put_off_until : never));
  }
  return due;
}

void Judge::check_kill(Pid target) {
  if (run_.killing_at != never) return;
  // With no /proc, the rest have their turn once the group is gone. Only PID 1 can reach them; else the group is all.
  const bool is_last = self_.is_init() ? target == everyone : run_.has_killed;
  if (has_proc_ || is_last || run_.deadline != never) run_.killing_at = kernel_.now;
  run_.listeners_due_at = never;
  if (std::exchange(run_.has_killed, true) && !has_proc_ && target != everyone) return;
  note_put_off_turns();
  const Micros blind = run_.deadline != never ? run_.deadline : after(run_.last_signal_at, config_.drain);
  const Due due = has_proc_ ? time_to_kill() : Due{blind, "with no /proc, everyone gets --drain"};
  require(kernel_.now >= due.at, due.rule, " (early)");
}

void Judge::check_blind_limits() const {
  if (run_.killing_at != never) return;
  require(run_.owed == 0 &&
              (run_.command == 0 || kernel_.now >= run_.deadline || run_.last_signal_at >= run_.work.begins_at),
          "with no /proc, the group gets each request at once");
  const Micros bound = requested_ ? never : after(run_.ended_at, 2 * config_.drain + 2 * tenth);
  const bool is_anyone_left = kernel_.has_children();
  require(!is_anyone_left || kernel_.now < (run_.deadline != never ? run_.deadline : bound),
          "with no /proc, a drain is bounded");
}

}  // namespace sim
