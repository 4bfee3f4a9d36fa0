// Carries out a stop, in rounds: a request, the drain before the exit, and the one before a retry.
// Each round takes a fresh scan, asks the rules about every process, and sends what is due.
#pragma once

#include "stop/actions.h"
#include "stop/rules.h"

namespace podinit {

// How long podinit waits for a process to die of SIGKILL. One in uninterruptible sleep may never do so.
inline constexpr Micros kill_wait = second;

class Stopper {
 public:
  struct Terms {
    Work work_is = Work::command;
    Side work;
    bool no_deadline = false;
    int seen_signal = 0;  // SIGQUIT or SIGINT, where the command has died of one that its group got too
  };
  // What may change from round to round.
  struct Situation {
    Micros drain_began_at = never;   // not while the command runs, or in a hold
    std::optional<Micros> deadline;  // replaces every other limit
    bool only_leftovers = false;
    bool no_deadline_for_left = false;
  };

  Stopper(const Config& config, ProcessTable& table, StopActions& out) : table_(&table), out_(&out), stop_{&config} {}

  void begin(const Terms& terms);
  [[nodiscard]] bool has_begun() const { return stop_.work.begins_at != never; }
  // A request after the first. It takes effect with the next round.
  void request_again(int signal);

  // True when nobody is left to wait for. While the command runs, that means that it cannot be killed.
  [[nodiscard]] bool round(const Situation& situation, Micros now);
  // When the next one is needed, even if no child ends.
  [[nodiscard]] Micros next_round() const { return next_round_; }
  // What the next round needs. So that bystanders do not delay the first signal, the first scan leaves them out.
  [[nodiscard]] Scope scope() const;
  // Whether everyone in the last scan has had a signal that ends them at once. Their ends are then no news.
  [[nodiscard]] bool all_are_dying() const;
  // Between rounds, in a large table: goes on with the children of an orphan that was reaped.
  void on_reaped(Pid pid, Micros now);

  [[nodiscard]] bool has_sent(int signal) const { return has_signal(sent_, signal); }
  [[nodiscard]] bool concerns(const Process& process) const { return !situation_.only_leftovers || process.leftover; }

 private:
  [[nodiscard]] bool in_hold() const { return stop_.command == 0 && situation_.drain_began_at == never; }
  [[nodiscard]] bool signals_whole_group() const;
  [[nodiscard]] bool anyone_left() const;
  [[nodiscard]] bool is_settled() const;
  [[nodiscard]] Micros limit();
  [[nodiscard]] bool kill_round();
  void survey();
  void begin_bystanders();
  void signal_command();
  void signal_those_due();
  bool advance(Process& process);
  void send(Process& process, int signal, bool reached_already = false);
  void round_at(Micros time);

  ProcessTable* table_;
  StopActions* out_;
  Stop stop_;
  Situation situation_;
  SignalSet sent_ = 0;
  SignalSet further_requests_ = 0;
  int first_signal_ = 0;
  int seen_signal_ = 0;
  Micros last_signal_at_ = 0;
  Micros unlimited_at_ = 0;  // when a process with no deadline was last seen
  Micros killing_since_ = never;
  Micros next_round_ = never;
  bool surveyed_ = false;
  bool said_head_start_ = false;
};

}  // namespace podinit
