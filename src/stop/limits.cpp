// How long a process may take before podinit kills it.
#include "stop/rules.h"

namespace podinit {
namespace {

// A program that takes its signals by sigwait or signalfd has one blocked and pending until its thread gets a CPU.
constexpr Micros time_to_take_signal = second;

bool keeps_blocked(const Record& process, int signal) {
  return has_signal(process.sent & process.at_signal.blocked & process.seen.pending, signal) &&
         process.seen_at >= process.signalled_at + time_to_take_signal;
}

}  // namespace

bool ignores(const Record& process, const Terms& terms) {
  const int signal = process.signal(terms);
  return process.discards(signal) || keeps_blocked(process, signal) || process.seen.no_permission ||
         process.seen.is_interactive();
}

bool will_end(const Record& process, const Terms& terms) {
  if (process.seen.no_permission || process.waits_for_its_jobs()) return false;
  return !ignores(process, terms) || (!terms.goes_by_deadline() && terms.config->drain != never);
}

bool has_no_limit(const Record& process, const Terms& terms) {
  if (terms.config->drain == never) return true;
  // A session with a terminal is a person's pager or editor, unless the container is there for its sessions.
  if (ignores(process, terms) || (process.on_terminal && !terms.config->pause)) return false;
  return terms.waits_for_all() || (terms.waits_for_descendants && process.seen.origin == Origin::descendant) ||
         (terms.waits_for_group && process.is_work && terms.group != 0 && process.seen.group == terms.group);
}

// `drain_began_at` is `never` while the command lives. A terminal's shell has no say in the fate of its jobs.
Micros time_to_die(const Record& process, const Terms& terms) {
  if (terms.goes_by_deadline() || !ignores(process, terms)) return never;
  if (!process.orphan() && !process.parent->waits_for_its_jobs()) return process.parent->standing.dies_at;
  return terms.drain_from(std::max(process.signalled_at, terms.drain_began_at));
}

Micros limit_of(const Record& process, const Verdict& verdict, const Terms& terms) {
  if (verdict.reason == Reason::after_the_work || has_no_limit(process, terms)) return never;
  if (process.standing.dies_at != never) return process.standing.dies_at;
  if (verdict.reason == Reason::has_had_it) return terms.drain_from(process.signalled_at);
  if (verdict.at != never) return terms.drain_from(verdict.at);
  if (verdict.reason == Reason::passed_on) return terms.drain_from(process.masks_changed_at);
  // The child of one that is to be killed has its own turn after that.
  const Micros orphaned_at = process.orphan() ? never : process.parent->standing.dies_at;
  return orphaned_at != never ? terms.drain_from(orphaned_at) + linger : 0;
}

}  // namespace podinit
