// What podinit remembers of one process, and what follows from that alone.
#pragma once

#include "stop/reason.h"
#include "stop/terms.h"

namespace podinit {

struct Record;

// Its place among the others. `survey` works it out anew from each scan.
struct Standing {
  Record* first_child = nullptr;
  Record* next_sibling = nullptr;
  bool below_shells = false;        // nothing else lies between podinit and it
  bool of_deaf_parent = false;      // started since the request by one that ignores the signal
  bool fed = false;                 // a process that will end writes to its stdin
  bool runs_non_idler = false;      // among its children
  bool foreground_at_work = false;  // its foreground command is, or a process below that
  bool at_work = false;             // it is, or a process below it; and so for the next two
  bool has_handler = false;
  bool listens = false;
  std::array<bool, 2> feeds_ancestor{};  // its stdout, or its stderr, is the stdin of a process above it
  Micros jobs_limit = 0;                 // the longest time that a process below it has for saving
};

// Only Memory writes it, but for `standing`.
struct Record {
  Facts seen;                // by the last scan that showed it
  Record* parent = nullptr;  // the last that it had, which may have ended
  Micros seen_at = 0;
  Micros ended_at = never;
  bool leftover = false;  // of the command's last run, as opposed to someone's who is debugging
  bool got_quit = false;  // forwarded, before the stop

  Micros met_at = never;  // by the stop, which then sets these four
  bool is_work = false;
  bool late = false;    // born after the request
  Pid first_group = 0;  // that of its topmost ancestor
  Facts before;         // as it was then, or after an exec since

  Micros turn_at = never;        // when it was first sent anything, or passed over for the sake of its jobs
  Micros signalled_at = never;   // when it was last sent a signal that it had not had, but for SIGKILL
  Micros hung_up_at = never;     // the last time
  Micros masks_changed_at = 0;   // its handlers
  Micros input_ended_at = 0;     // `never` while it is fed
  SignalSet sent = 0;            // only grows
  std::optional<Reason> reason;  // for its last signal or, while it has had none, for that
  bool foreground = false;       // when its parent's turn came
  bool resumed = false;          // since its last signal
  Record* moves_to = nullptr;    // while Memory makes room
  Standing standing;

  [[nodiscard]] bool lives() const { return ended_at == never; }
  [[nodiscard]] bool had_turn() const { return turn_at != never; }
  // A scan may read a child just before its parent ends, and the parent just after.
  [[nodiscard]] bool orphan() const {
    return parent == nullptr || (!parent->lives() && seen.parent_pid != parent->seen.pid);
  }
  [[nodiscard]] bool handled(int signal) const { return has_signal(before.handled(), signal); }
  // A handler that answers the signal by ignoring any more does not count.
  [[nodiscard]] bool discards(int signal) const {
    return has_signal((before.ignored & sent) | (seen.ignored & ~before.handled()), signal);
  }
  [[nodiscard]] const Side& side(const Terms& terms) const { return is_work ? terms.work : terms.bystanders; }
};

// Between fork and exec a child still has its parent's handler, and would swallow the signal.
inline constexpr Micros longest_exec = 500 * millisecond;
inline bool is_forking(const Facts& process, Micros now) {
  return process.forked && process.busy() && now < process.started + longest_exec;
}

}  // namespace podinit
