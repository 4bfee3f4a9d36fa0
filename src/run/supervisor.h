// The state machine: (state, event, now) -> actions. It makes no system call, reads no clock and allocates nothing.
#pragma once

#include "control/hold.h"
#include "run/event.h"
#include "stop/clock.h"
#include "stop/drain.h"
#include "stop/forward.h"
#include "wait/wait.h"

namespace podinit {

enum class Phase : std::uint8_t {
  starting,
  waiting,
  running,
  lingering,  // --wait-all: the command has succeeded, and what it left runs on
  paused,
  held,
  draining,  // before the exit, or before a retry
  done,
};

class Supervisor {
 public:
  Supervisor(const Config& config, ProcessTable& table, Actions& out)
      : config_(config),
        table_(table),
        out_(out),
        forwarder_(config, table, out),
        drain_(config, table, out),
        stop_(config),
        wait_(out) {}

  // One for each target, before the start.
  void use_storage(std::span<Dependency> dependencies) { wait_.use_storage(dependencies); }

  // An action that has an answer is the last of its step, and that answer must be the next event.
  void step(const Event& event, Micros now);

  // When a `time` event is next needed.
  [[nodiscard]] Micros deadline() const;

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] std::optional<int> exit_status() const { return status_; }
  // The command's pid while it is not reaped; else 0.
  [[nodiscard]] Pid command() const { return phase_ == Phase::running ? run_.group : 0; }
  [[nodiscard]] Pid command_group() const { return run_.group; }
  [[nodiscard]] const Hold& hold() const { return hold_; }
  [[nodiscard]] bool accepts(Verb verb) const;
  [[nodiscard]] bool is_retrying() const { return table_.narrowed(); }
  [[nodiscard]] bool is_waiting() const { return phase_ == Phase::waiting || is_retrying(); }
  [[nodiscard]] bool is_stopping() const {
    return stop_.under_way() || phase_ == Phase::draining || phase_ == Phase::done;
  }
  [[nodiscard]] bool was_asked_to_stop() const { return stop_.requested(); }
  // When --wait-timeout, --timeout or --grace runs out.
  [[nodiscard]] Micros limit() const {
    return phase_ == Phase::waiting ? run_.give_up_at : stop_.deadline().value_or(run_.timeout_at);
  }
  // Whether podinit sent the command this signal.
  [[nodiscard]] bool was_sent(int signal) const { return has_signal(run_.sent, signal); }

 private:
  // What belongs to one run of the command.
  struct Run {
    Pid group = 0;
    SignalSet sent = 0;
    Micros launched_at = never;
    Micros give_up_at = never;  // on the dependencies
    Micros timeout_at = never;
    Micros killed_at = never;
    int ended_on = 0;  // SIGQUIT or SIGINT, where the command's end counts as a request; until the next look
    bool group_told = false;
    bool suspend_forwarded = false;
    bool suspended = false;  // by the terminal, which does that to the whole group
  };
  // Signals that wait for the answer to a look.
  struct Pending {
    int request = 0;
    int second_request = 0;
    int signal = 0;
  };

  void on_start(int signal);
  void on_time();
  void on_signal(int received);
  void on_request(int received, int signal);
  void on_launched(Pid pid);
  void on_ended(int status, bool had_terminal);
  void on_suspended(int signal, bool had_terminal);
  void on_reaped(bool children_left);
  void on_scanned();

  [[nodiscard]] bool is_request(int received, int signal) const;
  void act_on_request(int signal);
  void scan();
  void scan_again_at(Micros time);
  void watch_command();
  void kill_command();
  void drain_round();
  void report_if_slow();
  void begin_drain(Drain::Terms terms);

  // In supervisor_hold.cpp.
  void begin_run();
  void on_probed(std::size_t index, ProbeResult result);
  void after_wait();
  void give_up_waiting();
  void reach(HoldReason reason);
  void decide_on_hold(HoldSet from_file);
  void on_verb(Verb verb, int code);
  void leave_hold();
  void go_on();

  const Config& config_;
  ProcessTable& table_;
  Actions& out_;
  Forwarder forwarder_;
  Drain drain_;
  StopClock stop_;
  Wait wait_;
  Hold hold_;
  Run run_;
  Pending pending_;
  Phase phase_ = Phase::starting;
  std::optional<int> status_;
  Micros now_ = 0;
  Micros scan_asked_at_ = 0;
  Micros earliest_scan_ = 0;
  Micros next_scan_ = never;
};

}  // namespace podinit
