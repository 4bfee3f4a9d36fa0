// The one loop. What the kernel reports becomes events for the core, and the core's actions become calls.
#pragma once

#include "confine/confiner.h"
#include "control/handler.h"
#include "launch/exit_reporter.h"
#include "launch/terminal.h"
#include "os/children.h"
#include "os/signals.h"
#include "run/messages.h"
#include "run/stop_messages.h"
#include "run/supervisor.h"
#include "why/inquiry.h"

namespace podinit {

class Loop : protected Actions, private ControlHost {
 public:
  // All signals must be blocked already.
  Loop(const Config& config, char** environment, Log& log);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  // Returns the exit status.
  int run();

 protected:
  ~Loop() = default;

  // --test-stop adds to these.
  virtual void turn() { turn_until(never); }
  virtual void on_signal(int signal);
  virtual void on_child(const ChildChange& change);
  virtual void let_go();
  // When a line is next due that is to name the likely cause of a hang.
  [[nodiscard]] virtual Micros report_due_at() const { return core_.report_due_at(); }
  void launch() override;
  void scan(Scope scope) override;
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) override {
    stop_messages_.report(notice, process, verdict, terms);
  }
  void report_time_up(bool shows_who) override { stop_messages_.report_time_up(shows_who); }

  // Takes what has happened, or waits for it until `deadline` at the latest.
  void turn_until(Micros deadline);
  void dispatch(Event event);
  const ProcessTable& read_processes(Scope scope);
  [[nodiscard]] Launch launch_terms() const override {
    return {
        .arguments = config_.command, .environment = confiner_.environment(), .confinement = confiner_.confinement()};
  }
  [[nodiscard]] const Supervisor& core() const { return core_; }
  [[nodiscard]] const Memory& memory() const { return memory_; }
  [[nodiscard]] const SignalQueue& signals() const { return signals_; }
  [[nodiscard]] Micros now() const { return now_; }
  [[nodiscard]] Str likely_cause() const { return inquiry_.cause(); }

 private:
  Result<> prepare();
  Result<> prepare_confined();
  void turn_with_control(Micros timeout);
  void take_signals(Micros timeout);
  void remember_directory();
  void reap();
  void on_prompt_shell(const ChildChange& change);
  void on_command_ended(const ChildChange& change);
  void make_room();
  void return_to_directory();

  [[nodiscard]] Micros time_left(Micros deadline) const;

  void carry_out(const Request& request) override {
    dispatch({.kind = Event::Kind::verb, .value = request.code, .verb = request.verb});
  }
  [[nodiscard]] Status status() const override;

  void signal(Pid target, int signal) override;
  void suspend(int signal) override;
  void take_terminal() override;
  void read_hold_file() override;
  void probe(std::size_t index) override;
  void cancel_probe(std::size_t index) override { prober_.cancel(index); }
  void say(Notice notice, std::int64_t value) override;
  bool refresh(Facts& process) override { return read_again(process); }
  void report_dependency(std::size_t index) override { prober_.report(index, log_); }

  const Config& config_;
  Log& log_;
  Memory memory_;
  Supervisor core_;
  Confiner confiner_;
  Prober prober_;
  ExitReporter exit_reporter_;
  Messages messages_;
  StopMessages stop_messages_;
  SignalQueue signals_;
  Terminal terminal_;
  Pages storage_;  // of the memory
  ControlHandler control_;
  Inquiry inquiry_;
  Pages directory_;  // the command's; only where it may be needed
  std::optional<Event> answer_;
  Micros now_ = 0;
  bool time_has_passed_ = true;  // since now_ was read: podinit may have slept
  unsigned turns_ = 0;
  bool more_to_reap_ = true;  // whatever executed podinit may have left dead children
};

// The loop with nothing added.
class Init final : public Loop {
 public:
  using Loop::Loop;
};

}  // namespace podinit
