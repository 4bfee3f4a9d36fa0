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
  bool below_shells = false;         // nothing else lies between podinit and it
  bool below_trap = false;           // nor between it and a script with a trap that has had the signal
  bool below_prompt = false;         // it descends from an interactive shell whose turn has come
  bool fed = false;                  // a process that will end writes to its stdin
  bool in_ring = false;              // it, or a process above it, reads a pipe that only readers write
  bool stopping = false;             // it is worth waiting for, or a process below it is
  bool works = false;                // it does more than pass time, or a process below it does
  bool listens = false;              // on a fixed port, or a process below it does
  bool foreground_stopping = false;  // of its foreground command, as is the next
  bool foreground_works = false;
  std::array<bool, 2> feeds_ancestor{};  // its stdout, or its stderr, is the stdin of a process above it
  Micros jobs_limit = 0;                 // the longest time that a process below it has for saving
  Micros dies_at = never;                // of podinit's SIGKILL, since it ignores the signal
};

struct Record {
  Facts seen;                // by the last scan that showed it
  Record* parent = nullptr;  // the last that it had, which may have ended
  Micros seen_at = 0;
  Micros ended_at = never;
  bool leftover = false;  // of the command's last run, as opposed to someone's who is debugging
  bool got_quit = false;  // forwarded, before the stop
  bool still = false;     // it has slept since the scan before

  Micros met_at = never;  // by the stop, which then sets these once and for all
  Facts at_first;
  bool at_request = false;  // it was there already
  bool is_work = false;
  bool late = false;         // born since a process that outlives the signal has had it
  bool by_exec = false;      // it belongs to an exec session
  bool on_terminal = false;  // and that has a terminal
  Pid first_group = 0;       // that of its topmost ancestor

  Micros turn_at = never;        // when it was first sent anything, or passed over for the sake of its jobs
  Micros signalled_at = never;   // when it was last sent a signal that it had not had, except for SIGKILL
  Facts at_signal;               // as it was just before that
  Micros hung_up_at = never;     // the last time
  Micros killed_at = never;      // the first time
  Micros sleep_cut_at = never;   // of a script, until podinit has said so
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
  // It is a terminal's shell or leader, whose children get their signal before it ends.
  [[nodiscard]] bool waits_for_its_jobs() const { return had_turn() && (sent == 0 || seen.is_interactive()); }
  // A scan may read a child just before its parent ends, and the parent just after. One that outlives SIGKILL is lost.
  [[nodiscard]] bool orphan() const {
    return parent == nullptr || (!parent->lives() && seen.parent_pid != parent->seen.pid) ||
           (parent->seen.no_permission && parent->killed_at < seen_at);
  }
  // What a process does to its handlers in answer to the signal does not count.
  [[nodiscard]] const Facts& before_signal() const { return signalled_at != never ? at_signal : seen; }
  // The handlers that it had before an exec were another program's.
  [[nodiscard]] const Facts& program_at_first() const {
    return at_first.name == seen.name && at_first.forked == seen.forked ? at_first : seen;
  }
  [[nodiscard]] bool handled(int signal) const { return has_signal(before_signal().handled(), signal); }
  [[nodiscard]] bool discards(int signal) const {
    return !handled(signal) && has_signal(before_signal().ignored | seen.ignored, signal);
  }
  [[nodiscard]] const Side& side(const Terms& terms) const { return is_work ? terms.work : terms.bystanders; }
  // The stop's signal, or SIGTERM if it ignores that.
  [[nodiscard]] int signal(const Terms& terms) const {
    return discards(side(terms).signal) ? SIGTERM : side(terms).signal;
  }
  [[nodiscard]] bool has_trap(const Terms& terms) const { return seen.is_script() && handled(signal(terms)); }
};

// Between fork and exec a child still has its parent's handler, and would swallow the signal.
inline constexpr Micros longest_exec = 500 * millisecond;
inline bool is_forking(const Facts& process, Micros now) {
  return process.forked && process.busy() && now < process.started + longest_exec;
}

}  // namespace podinit
