// An interactive shell ignores SIGTERM, so no parent can stop it. Its jobs get the signal, and then it gets SIGHUP.
#include "stop/rules.h"

namespace podinit {
namespace {

// readline can take a SIGHUP just before it blocks, and then not act on it until the next key.
constexpr Micros hang_up_again_after = 250 * millisecond;

}  // namespace

std::optional<Verdict> turn_on_terminal(const Record& process, const Terms& terms) {
  if (process.orphan()) return std::nullopt;
  const Record& parent = *process.parent;
  if (parent.waits_for_its_jobs()) return Verdict{parent.turn_at, Reason::terminal};
  // A shell on a terminal that a worker has made is that worker's job.
  const bool is_in_reach = process.standing.below_shells || process.by_exec;
  if (!process.seen.is_interactive() || !is_in_reach || process.late) return std::nullopt;
  return Verdict{process.side(terms).head_start_ends_at(), Reason::terminal};
}

// The shell passes its SIGHUP on to its jobs, so it gets that once they have saved.
Verdict hang_up(const Record& shell) {
  if (shell.hung_up_at == never) return {after(shell.turn_at, shell.standing.jobs_limit), Reason::terminal, SIGHUP};
  const bool idle = shell.standing.first_child == nullptr && !shell.seen.busy() && !shell.seen.no_permission;
  return {idle ? shell.hung_up_at + hang_up_again_after : never, Reason::has_had_it, SIGHUP};
}

// The kernel sends SIGHUP to the foreground job when the leader of a terminal's session ends. A wrapper below the
// leader counts too, since the leader goes on, and ends, as soon as that has.
Verdict sheltering_jobs(const Record& process, const Verdict& turn, const Terms& terms) {
  const Facts& seen = process.seen;
  const bool leads = seen.has_terminal && seen.group == seen.session && seen.session != 0 && seen.pid != terms.command;
  if (!leads || process.handled(SIGTERM) || ignores(process, terms) || process.standing.jobs_limit == 0) return turn;
  if (!process.had_turn()) return {turn.at, turn.reason, 0};
  return {after(process.turn_at, process.standing.jobs_limit), Reason::terminal, turn.signal};
}

}  // namespace podinit
