// When each process is to get the signal: the numbered rules of the manual, and the sentences that follow them.
#include <algorithm>

#include "sim/judge.h"

namespace sim {
namespace {

Due sooner(const Due& a, const Due& b) { return b.at < a.at ? b : a; }
Due later(const Due& a, const Due& b) { return b.at > a.at ? b : a; }

}  // namespace

Micros Judge::head_start() const {
  if (config_.signal_to == SignalTo::group_all) return 0;
  const Micros grace = config_.grace.value_or(run_.timed_out ? config_.drain : never);
  return config_.head_start.value_or(std::min(5 * second, grace / 2));
}

bool Judge::is_at_once() const { return head_start() == 0 && config_.signal_to != SignalTo::child; }

bool Judge::is_bounded(bool work) const {
  return (!run_.patient && run_.stop != Stop::of_command) || (!work && config_.drain_given);
}

Micros Judge::head_start_end(const Seen& one) const {
  return after(side_of(one).begins_at, is_bounded(one.work) ? std::min(head_start(), config_.drain / 2) : head_start());
}

bool Judge::head_start_reaches(const Seen& one) const {
  if (!is_bounded(one.work)) return config_.head_start && config_.signal_to != SignalTo::child && one.group == run_.group;
  const Seen* top = &one;
  while (const Seen* above = parent_of(*top)) top = above;
  return one.group == top->group;
}

Micros Judge::last_call() const {
  if (run_.deadline == never || config_.head_start == never) return never;
  return std::max(run_.deadline - 2 * second, (run_.work.begins_at + run_.deadline) / 2);
}

int Judge::signal_for(const Seen& one) const {
  if (one.is_interactive()) return SIGHUP;
  return one.ignores(side_of(one).signal) ? SIGTERM : side_of(one).signal;
}

bool Judge::has_removed_handler(const Seen& one) const {
  const int signal = signal_for(one);
  return one.at_request.handles(signal) && !one.at_request.in_gap && !one.handles(signal);
}

Due Judge::as_newcomer(const Seen& one) const {
  if (one.orphaned_at == never) return {never, "rule 3: the work of stopping gets none while its parent lives"};
  const Seen* parent = one.elder;
  if (parent != nullptr && parent->has_had_it() && !parent->handles(SIGTERM) && !parent->ignores(SIGTERM)) {
    return {0, "rule 3: the child of one that died of the signal gets it at once"};
  }
  return {one.orphaned_at + config_.drain, "rule 3: the work of stopping gets it --drain after its parent's end"};
}

bool Judge::holds_back(const Seen& writer, const Seen& reader) const {
  return reader.input != 0 && writer.output == reader.input && &writer != &reader && !writer.ignores(SIGTERM) &&
         !writer.doomed && !is_below(writer, reader);
}

// Whether, up the pipes, there is a writer that is no filter itself.
bool Judge::is_fed(const Seen& reader) const {
  if (reader.input == 0) return false;
  std::vector<const Seen*> upstream{&reader};
  for (std::size_t next = 0; next < upstream.size(); ++next) {
    bool has_writer = false;
    for (const Seen* writer : present_) {
      if (!holds_back(*writer, *upstream[next])) continue;
      has_writer = true;
      if (std::ranges::count(upstream, writer) == 0) upstream.push_back(writer);
    }
    if (!has_writer) return next != 0;
  }
  return false;
}

Due Judge::as_orphan(const Seen& one) const {
  const Due at_once{0, "rule 5: an orphan gets it at once"};
  const Seen* script = one.elder;
  if (script == nullptr || !script->is_script()) return at_once;
  const auto is_foreground = [&](const Seen& other) {
    const Seen* top = &other;
    while (top != nullptr && top->elder != script) top = top->elder;
    return top != nullptr && top->was_foreground && !other.ignores(SIGTERM);
  };
  if (!one.was_foreground && anyone(is_foreground)) {
    return {head_start_end(one), "rule 5: a background job waits for the foreground command"};
  }
  if (script->handles(SIGTERM) && one.handles(SIGTERM) && (one.running || one.sleeps != one.at_request.sleeps)) {
    return {std::min(head_start_end(one), side_of(one).begins_at + 5 * second), "rule 5: one that a trap may have told waits"};
  }
  return at_once;
}

bool Judge::is_stuck_behind(const Seen& one) const {
  const Seen* script = parent_of(one);
  return script != nullptr && script->is_script() && script->has_had_it() && script->handles(SIGTERM) &&
         script->stuck_behind == one.id;
}

bool Judge::is_server(const Seen& one) const {
  const Seen& script = *parent_of(one);
  const Micros now = side_of(one).begins_at;
  const bool is_old = 2 * (now - one.start_time()) > now - script.start_time();
  return anyone([&](const Seen& other) {
    return !other.newcomer && (other.listens || (is_old && other.handles(SIGTERM))) && (&other == &one || is_below(other, one));
  });
}

bool Judge::only_idles(const Seen& one) const {
  if (!one.is_script()) return one.is_idler();
  return !one.handles(SIGTERM) && one.written == one.at_request.written &&
         anyone([&](const Seen& child) { return child.parent == one.pid; }) &&
         !anyone([&](const Seen& child) { return child.parent == one.pid && !only_idles(child); });
}

Due Judge::behind_shells(const Seen& one) const {
  const Due waits{never, "rule 8: any other process waits for its parent's end"};
  const auto is_no_shell_above = [&](const Seen& other) {
    return !other.is_script() && !other.is_interactive() && is_below(one, other);
  };
  if (config_.signal_to == SignalTo::child || anyone(is_no_shell_above)) return waits;
  if ((one.program == Program::idler || one.is_interactive()) && is_stuck_behind(one)) {
    return {0, "rule 6: an idler behind a trap gets it at once"};
  }
  if (one.newcomer || config_.head_start == never) return waits;
  if (is_stuck_behind(one) && is_server(one)) return {head_start_end(one), "rule 7: a server behind a trap gets it"};
  return only_idles(one) ? Due{head_start_end(one), "rule 7: an idler gets it when the head start ends"} : waits;
}

Due Judge::by_parent(const Seen& one) const {
  if (one.newcomer) return sooner(as_newcomer(one), behind_shells(one));
  const Seen* parent = parent_of(one);
  Due due;
  if (parent == nullptr || parent->work != one.work) {
    due = as_orphan(one);
  } else if (parent->has_had_it() && (parent->ignores(SIGTERM) || parent->no_permission)) {
    due = {0, "rule 5: the child of one that ignores the signal gets it at once"};
  } else if (parent->has_had_it() && parent->manner == Manner::blocks) {
    due = {limit_of(*parent), "the children of one that blocks the signal get it at its limit"};
  }
  if (parent != nullptr) due = sooner(behind_shells(one), due);
  if (one.is_interactive()) due = sooner(due, {head_start_end(one), "an interactive shell's turn comes with the head start"});
  if (head_start_reaches(one)) due = sooner(due, {head_start_end(one), "a head start that was given ends for the group"});
  return due;
}

Due Judge::after_jobs(const Seen& one) const {
  const bool leads_terminal = one.is_script() && one.has_terminal && one.session == one.pid;
  Due due{0, "a shell's jobs get their time before SIGHUP"};
  if (!one.is_interactive() && !leads_terminal) return due;
  for (const Seen* job : present_) {
    if (job->handles(SIGTERM) && is_below(*job, one)) due.at = std::max(due.at, limit_of(*job));
  }
  return due;
}

Due Judge::in_order(const Seen& one) const {
  const Micros begins_at = side_of(one).begins_at;
  if (begins_at == never) return {never, "bystanders wait for the work"};
  if (one.is_interactive() ? one.hung_up : one.has_had_it() && (one.had_term || !one.ignores(side_of(one).signal))) {
    return {never, "each process gets the signal once"};
  }
  if (one.pid == run_.command) return later({begins_at, "rule 1: the command gets it at once"}, after_jobs(one));
  if (has_removed_handler(one)) return {never, "rule 2: one that has removed its handler gets none"};
  Due due = sooner(by_parent(one), {last_call(), "all who have had no signal get a last call"});
  if (one.unfed_at != 0) due = later(due, {after(one.unfed_at, tenth), "rule 4: a log filter outlives its writers"});
  due = later(due, after_jobs(one));
  return scanned_at_ < begins_at ? later(due, {begins_at, "what the command leaves may first end unasked"}) : due;
}

Due Judge::settled(const Seen& one) const {
  if (!one.running || !one.handles(signal_for(one))) return {0};
  if (one.in_gap) return {one.start_time() + 500 * millisecond, "no signal is swallowed between fork and exec"};
  return {after(one.held_since, 20 * millisecond), "a signal waits for a script with a trap that is running"};
}

Due Judge::turn_of(const Seen& one) const { return later(in_order(one), settled(one)); }

}  // namespace sim
