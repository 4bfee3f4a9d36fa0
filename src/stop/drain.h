// The end of everything that outlives the command: who is told when, how long each may take, and the last SIGKILL.
// "The family" is the command's group, or with --wait-all everything that the command left; the rest are "the others".
#pragma once

#include "config/config.h"
#include "run/actions.h"
#include "stop/shells.h"

namespace podinit {

// How long podinit waits for a process to die of SIGKILL. One in uninterruptible sleep may never do so.
inline constexpr Micros kill_wait = second;

class Drain {
 public:
  struct Terms {
    Pid group = 0;  // the command's; 0 with none
    int family_signal = SIGTERM;
    bool group_told = false;  // by a request, before the drain
    bool patient = false;     // the family has no limit
    bool heirs = false;       // every descendant is family
    Micros linger = 100 * millisecond;
  };

  Drain(const Config& config, ProcessTable& table, Actions& out)
      : config_(config), table_(table), out_(out), shells_(config, table, out) {}

  void begin(const Terms& terms, Micros now);

  // One round, on a fresh look. `deadline`, if set, replaces every other limit. True when the drain is over.
  [[nodiscard]] bool round(std::optional<Micros> deadline, Micros now);

  // When the next round has something to do, even if no process has ended by then.
  [[nodiscard]] Micros next_round(Micros now) const;

  [[nodiscard]] bool has_told_group() const { return state_.group_told_at != never; }

 private:
  struct State {
    Terms terms;
    Micros began_at = 0;
    Micros others_told_at = never;
    Micros horizon = 0;  // the later of others_told_at and the last time anyone without a limit was seen
    Micros group_told_at = never;
    Micros last_signal_at = 0;
    Micros killing_since = never;
    Micros next_step = never;
  };

  [[nodiscard]] bool in_family(const Process& process) const;
  [[nodiscard]] bool anyone_left() const;
  [[nodiscard]] bool ready_to_tell(Process& process, Micros now);
  [[nodiscard]] bool is_due(Process& process, bool family, Micros now);
  [[nodiscard]] Micros limit_of(const Process& process, Micros now) const;
  [[nodiscard]] Micros tell_sighted(Micros now);
  [[nodiscard]] Micros tell_blind(bool has_deadline, Micros now);
  [[nodiscard]] bool kill_round(Micros now);
  [[nodiscard]] bool others_are_due(bool family_is_busy, Micros now);
  void tell_side(bool family, Micros now);
  void end_shells(bool family, Micros now);
  void kill_everyone_seen();
  void step_at(Micros time, Micros now);

  const Config& config_;
  ProcessTable& table_;
  Actions& out_;
  Shells shells_;
  State state_;
};

}  // namespace podinit
