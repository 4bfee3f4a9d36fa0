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
#include "test_stop/rehearsal.h"

namespace podinit {

class Loop final : private Actions, private ControlHost {
 public:
  // All signals must be blocked already. `rehearsal` is null but under --test-stop.
  Loop(const Config& config, char** environment, Log& log, Rehearsal* rehearsal);

  // Returns the exit status.
  int run();

 private:
  Result<> prepare();
  Result<> prepare_confined();
  void turn();
  void turn_with_control(Micros timeout);
  void take_signals(Micros timeout);
  void remember_directory();
  void on_signal(int signal);
  void reap();
  void on_child(const ChildChange& change);
  void on_prompt_shell(const ChildChange& change);
  void on_command_ended(const ChildChange& change);
  void on_ended_in_stop(const ChildChange& end);
  void rehearse();
  void let_go();
  void make_room();
  void return_to_directory();

  void dispatch(Event event);
  [[nodiscard]] Micros time_left(Micros deadline) const;

  void carry_out(const Request& request) override {
    dispatch({.kind = Event::Kind::verb, .value = request.code, .verb = request.verb});
  }
  [[nodiscard]] Status status() const override;
  [[nodiscard]] Launch launch_terms() const override {
    return {
        .arguments = config_.command, .environment = confiner_.environment(), .confinement = confiner_.confinement()};
  }

  void signal(Pid target, int signal) override;
  void launch() override;
  void scan(Scope scope) override;
  void suspend(int signal) override;
  void take_terminal() override;
  void read_hold_file() override;
  void probe(std::size_t index) override;
  void cancel_probe(std::size_t index) override { prober_.cancel(index); }
  void say(Notice notice, std::int64_t value) override;
  bool refresh(Facts& process) override { return read_again(process); }
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) override;
  void report_time_up(bool shows_who) override;
  void report_dependency(std::size_t index) override { prober_.report(index, log_); }

  const Config& config_;
  Log& log_;
  Rehearsal* rehearsal_;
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
  Pages directory_;  // the command's; only where it may be needed
  std::optional<Event> answer_;
  Micros now_ = 0;
  bool time_has_passed_ = true;  // since now_ was read: podinit may have slept
  unsigned turns_ = 0;
  bool more_to_reap_ = true;  // whatever executed podinit may have left dead children
};

}  // namespace podinit
