// The terms of a stop in one round: its times and signals, as the options and the events so far have set them.
#pragma once

#include "config/config.h"
#include "proc/table.h"

namespace podinit {

// The time to end unasked, for what a command leaves and for a log filter whose input has ended.
inline constexpr Micros linger = 100 * millisecond;

// Which processes are the work, with all below them. The others, daemons and exec sessions, are bystanders.
enum class Work : std::uint8_t { command, command_group, exec_sessions, descendants };

// The work and the bystanders go by the same rules, each from its own moment.
struct Side {
  int signal = SIGTERM;
  Micros begins_at = never;
  Micros head_start = usual_head_start;
  bool times_group = false;  // at the head start's end, the rest of the group gets the signal

  [[nodiscard]] Micros head_start_ends_at() const { return after(begins_at, head_start); }
  // For the waits that a longer head start does not lengthen.
  [[nodiscard]] Micros short_head_start() const { return std::min(head_start, usual_head_start); }
};

// What the state machine knows, and may change from round to round.
struct Situation {
  Micros drain_began_at = never;  // not while the command runs, or in a hold
  std::optional<Micros> deadline;
  bool unasked = false;  // the drain began with no request, and a later one lifts none of its limits
  bool only_leftovers = false;
  bool waits_for_descendants = false;  // by --wait-all
};

struct Terms : Situation {
  const Config* config = nullptr;
  Work work_is = Work::command;
  Side work;
  Side bystanders;
  int seen_signal = 0;            // SIGQUIT or SIGINT, where the command has died of one that others got too
  bool waits_for_group = false;   // a request began the stop, so a --drain is no limit for the command's group
  Pid command = 0;                // until it is reaped
  Pid group = 0;                  // the command's, while that has members
  bool only_idlers_left = false;  // as the last item of rule 5 means it
  Micros now = 0;

  // The first phase of a stop. The second begins when the command has ended, where tini would exit.
  [[nodiscard]] bool command_lives() const { return command != 0; }
  [[nodiscard]] bool in_hold() const { return !command_lives() && drain_began_at == never; }
  [[nodiscard]] Micros drain_from(Micros time) const { return after(time, config->drain); }
  [[nodiscard]] bool passes_command() const { return config->signal_to != SignalTo::child; }
  [[nodiscard]] bool signals_whole_group() const { return passes_command() && asks_for_group(); }
  [[nodiscard]] bool asks_for_group() const {
    return config->head_start == 0 || config->signal_to == SignalTo::group_all;
  }
  // Whoever acts on the signal has no time limit.
  [[nodiscard]] bool waits_for_all() const { return !unasked && !config->drain_given; }
  // The deadline takes the place of every other limit.
  [[nodiscard]] bool goes_by_deadline() const { return deadline && !unasked; }

  [[nodiscard]] Micros last_call_at() const {
    if (unasked || deadline.value_or(never) == never || config->head_start == never) return never;
    return std::max(deadline.value_or(0) - 2 * second, work.begins_at / 2 + deadline.value_or(0) / 2);
  }

  // Where SIGKILL comes after --drain, every member of the group is signalled well before that.
  void set_head_start(Side& side, bool is_drained) const {
    side.head_start = config->head_start_within(config->grace.value_or(deadline ? config->drain : never));
    if (is_drained && side.head_start != never) side.head_start = std::min(side.head_start, config->drain / 2);
    // Where a long --stop-delay, or the work before the bystanders, has used up that half of --grace.
    const Micros left = std::max(deadline.value_or(never) - side.begins_at, Micros{0});
    if (!config->head_start && side.head_start >= left) side.head_start = left / 2;
    if (asks_for_group()) side.head_start = 0;
    side.times_group = passes_command() && (config->head_start || asks_for_group() || is_drained);
  }
};

}  // namespace podinit
