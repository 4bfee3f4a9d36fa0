// The terms of a stop in one round: its times and signals, as the options and the events so far have set them.
#pragma once

#include "config/config.h"
#include "proc/table.h"

namespace podinit {

// The time to end unasked, for what a command leaves and for a log filter whose input has ended.
inline constexpr Micros linger = 100 * millisecond;
inline constexpr Micros usual_head_start = 5 * second;

// Which processes are the work, with all below them.
enum class Work : std::uint8_t { command, command_group, exec_sessions, descendants };

// The work and the bystanders go by the same table, each from its own moment.
struct Side {
  int signal = SIGTERM;
  Micros begins_at = never;
  Micros head_start = usual_head_start;
  bool times_group = false;  // at the head start's end, the rest of the group gets the signal

  [[nodiscard]] Micros head_start_ends_at() const { return after(begins_at, head_start); }
};

// What the state machine knows, and may change from round to round.
struct Situation {
  Micros drain_began_at = never;   // not while the command runs, or in a hold
  std::optional<Micros> deadline;  // replaces every other limit
  bool requested = false;
  bool only_leftovers = false;
  bool waits_for_descendants = false;  // by --wait-all
};

struct Terms : Situation {
  const Config* config = nullptr;
  Work work_is = Work::command;
  Side work;
  Side bystanders;
  int seen_signal = 0;           // SIGQUIT or SIGINT, where the command has died of one that others got too
  bool waits_for_group = false;  // a request began the stop, so a --drain is no limit for the command's group
  Pid command = 0;               // until it is reaped
  Pid group = 0;                 // the command's, while that has members
  bool command_settles = false;  // in this round, its signal waits for it to go to sleep
  Micros now = 0;

  [[nodiscard]] Micros drain_from(Micros time) const { return after(time, config->drain); }
  [[nodiscard]] bool in_hold() const { return command == 0 && drain_began_at == never; }
  [[nodiscard]] bool passes_command() const { return config->signal_to != SignalTo::child; }
  [[nodiscard]] bool signals_whole_group() const { return passes_command() && asks_for_group(); }
  [[nodiscard]] bool asks_for_group() const {
    return config->head_start == 0 || config->signal_to == SignalTo::group_all;
  }
  // Whoever acts on the signal has no time limit.
  [[nodiscard]] bool waits_for_all() const { return requested && !config->drain_given; }
  [[nodiscard]] bool drains_work() const { return !requested && !deadline; }
  [[nodiscard]] bool drains_bystanders() const { return drains_work() || config->drain_given; }

  [[nodiscard]] Micros last_call_at() const {
    if (deadline.value_or(never) == never || config->head_start == never) return never;
    return std::max(deadline.value_or(0) - 2 * second, work.begins_at / 2 + deadline.value_or(0) / 2);
  }

  // Where SIGKILL comes after --drain, every member of the group is signalled well before that.
  void set_head_start(Side& side, bool is_drained) const {
    const Micros grace = config->grace.value_or(deadline ? config->drain : never);
    side.head_start = config->head_start.value_or(std::min(usual_head_start, grace / 2));
    if (is_drained && side.head_start != never) side.head_start = std::min(side.head_start, config->drain / 2);
    // Where a long --stop-delay, or the work before the bystanders, has used up that half of --grace.
    const Micros left = std::max(deadline.value_or(never) - side.begins_at, Micros{0});
    if (!config->head_start && side.head_start >= left) side.head_start = left / 2;
    if (asks_for_group()) side.head_start = 0;
    side.times_group = passes_command() && (config->head_start || asks_for_group() || is_drained);
  }
};

}  // namespace podinit
