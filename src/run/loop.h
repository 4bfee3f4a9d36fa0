// The one loop. What the kernel reports becomes events for the core, and the core's actions become calls.
#pragma once

#include "core/supervisor.h"
#include "os/children.h"
#include "os/processes.h"
#include "os/signals.h"
#include "os/terminal.h"
#include "run/narrator.h"

namespace podinit {

class Loop final : private Actions {
 public:
  // All signals must be blocked already.
  Loop(const Config& config, char** environment, Log& log);

  // Returns the exit status.
  int run();

 private:
  Result<> prepare();
  void turn();
  void dispatch(Event event);
  void on_signal(int signal);
  void reap();
  void on_child(const ChildChange& change);
  void let_go();

  void signal(Pid target, int signal) override;
  void launch() override;
  void look() override;
  void suspend(int signal) override;
  void take_terminal() override { terminal_.take_back(); }
  void say(Notice notice, std::int64_t value, const Process* process) override { narrator_.say(notice, value, process); }

  const Config& config_;
  char** environment_;
  Log& log_;
  Census census_;
  Supervisor core_;
  Narrator narrator_;
  Inbox inbox_;
  Terminal terminal_;
  ProcessScanner scanner_;
  std::optional<Event> answer_;
  Micros now_ = 0;
  bool more_to_reap_ = false;
};

}  // namespace podinit
