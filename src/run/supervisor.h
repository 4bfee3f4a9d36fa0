// The state machine: (state, event, now) -> actions. It makes no system call, reads no clock and allocates nothing.
#pragma once

#include "control/state.h"
#include "run/actions.h"
#include "run/event.h"
#include "run/stop_clock.h"
#include "stop/stopper.h"
#include "wait/wait.h"

namespace podinit {

class Supervisor {
 public:
  Supervisor(const Config& config, Memory& memory, Actions& out)
      : config_(config), memory_(memory), out_(out), stopper_(config, memory, out), clock_(config), wait_(out) {}

  // One for each target, before the start.
  void use_storage(std::span<Dependency> dependencies) { wait_.use_storage(dependencies); }

  // An action that has an answer is the last of its step, and that answer must be the next event.
  void step(const Event& event, Micros now);

  // When a `time` event is next needed.
  [[nodiscard]] Micros deadline() const;

  // When --timeout ends, or the notice of a slow stop is due.
  [[nodiscard]] Micros report_due_at() const;

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] std::optional<int> exit_status() const { return status_; }
  // The command's pid while it is not reaped; else 0.
  [[nodiscard]] Pid command() const { return phase_ == Phase::running ? run_.group : 0; }
  [[nodiscard]] Pid command_group() const { return run_.group; }
  [[nodiscard]] RunState state() const;
  // Whether podinit sent the command this signal.
  [[nodiscard]] bool was_sent(int signal) const { return has_signal(run_.sent | stopper_.sent(), signal); }
  // Of a child that has just been reaped, and is the command or had a part in a stop. To fail is to end neither with 0
  // nor by the stop's signals.
  [[nodiscard]] std::optional<Str> name_if_failed(Pid pid, int status) const;

 private:
  // What belongs to one run of the command.
  struct Run {
    Pid group = 0;
    SignalSet sent = 0;
    Micros launched_at = never;
    Micros give_up_at = never;  // on the dependencies
    Micros timeout_at = never;
    Micros drain_began_at = never;
    bool left_has_no_deadline = false;  // by --wait-all
    bool drains_unasked = false;        // no request came before the drain
    bool died_of_request = false;       // the command, until its foreground command's status has replaced its own
    bool suspend_forwarded = false;
    bool suspended = false;  // by the terminal, which does that to the whole group
  };

  void on_start(int signal);
  void on_time();
  void on_signal(const Event& event);
  void on_request(int received, int signal, bool is_interrupt);
  void on_launched(Pid pid);
  void on_ended(int status, bool had_terminal);
  void on_suspended(int signal, bool had_terminal);
  void on_orphan_ended(Pid pid, int status);
  void on_reaped(bool children_left);
  void on_scanned();

  [[nodiscard]] bool is_failure(int status) const;
  [[nodiscard]] bool was_foreground_of_command(Pid pid) const;
  [[nodiscard]] bool is_request(int received, int signal) const;
  void act_on_request(int signal);
  void scan();
  void scan_again_at(Micros time);
  void pass_on(int received, int signal);
  void begin_stop(Work work, int signal);
  void begin_drain(int seen_signal = 0);
  void stop_round(Micros scan_took);
  void suspend_if_owed();
  void report_if_slow();

  // In supervisor_hold.cpp.
  void begin_run();
  void on_probed(std::size_t index, const ProbeResult& result);
  void after_wait();
  void give_up_waiting();
  void reach(HoldReason reason);
  void decide_on_hold(HoldSet from_file);
  void on_verb(Verb verb, int code);
  void stop_for_hold();
  void hold_as_asked();
  void leave_hold(int signal = 0);
  void go_on();

  const Config& config_;
  Memory& memory_;
  Actions& out_;
  Stopper stopper_;
  StopClock clock_;
  Wait wait_;
  Hold hold_;
  Run run_;
  int pending_signal_ = 0;  // to be forwarded after the scan
  bool is_scanning_ = false;
  bool owes_suspension_ = false;
  bool has_news_ = false;  // since the last scan, a process that it showed has been reaped
  bool retrying_ = false;
  bool stops_for_hold_ = false;  // `ctl hold` made the request, and no signal has come since
  Phase phase_ = Phase::starting;
  std::optional<int> status_;
  Micros now_ = 0;
  Micros scan_asked_at_ = 0;
  Micros earliest_scan_ = 0;
  Micros next_scan_ = never;
};

}  // namespace podinit
