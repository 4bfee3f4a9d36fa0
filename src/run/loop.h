// The one loop. What the kernel reports becomes events for the core, and the core's actions become calls.
#pragma once

#include "confine/confiner.h"
#include "control/handler.h"
#include "launch/exit_reporter.h"
#include "launch/terminal.h"
#include "os/signals.h"
#include "proc/children.h"
#include "proc/scanner.h"
#include "run/messages.h"
#include "run/supervisor.h"

namespace podinit {

class Loop final : private Actions, private ControlHost {
 public:
  // All signals must be blocked already.
  Loop(const Config& config, char** environment, Log& log);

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
  void let_go();
  void return_to_directory();

  void dispatch(Event event);
  [[nodiscard]] Micros time_left() const;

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
  bool refresh(Process& process) override { return ProcessScanner::refresh(process); }
  void report(StopNotice notice, std::int64_t value, const Process* process) override {
    messages_.report(notice, value, process);
  }
  void report_dependency(std::size_t index) override { messages_.report_dependency(index); }

  const Config& config_;
  Log& log_;
  ProcessTable table_;
  Supervisor core_;
  Confiner confiner_;
  Prober prober_;
  ExitReporter exit_reporter_;
  Messages messages_;
  SignalQueue signals_;
  Terminal terminal_;
  ProcessScanner scanner_;
  ControlHandler control_;
  Pages directory_;  // the command's; only where it may be needed
  std::optional<Event> answer_;
  Micros now_ = 0;
  bool time_has_passed_ = true;  // since now_ was read: podinit may have slept
  unsigned turns_ = 0;
  bool more_to_reap_ = true;  // whatever executed podinit may have left dead children
};

}  // namespace podinit
