// Who gets a forwarded signal while the command runs: the four --signal-to modes.
#pragma once

#include "config/config.h"
#include "run/actions.h"

namespace podinit {

class Forwarder {
 public:
  Forwarder(const Config& config, ProcessTable& table, Actions& out) : config_(config), table_(table), out_(out) {}

  // Whether pass_on needs a fresh look. A request always does.
  [[nodiscard]] bool needs_scan(int signal) const;

  // A signal that is no stop request.
  void pass_on(Pid command, int signal);
  void pass_on_request(Pid command, int signal, Micros now);
  // With --wait-all and the command gone: to what it left directly under podinit.
  void pass_on_to_heirs(int signal);

  // The two stops that podinit learns of only from the command's end. Both need a look made since that end.
  void count_quit_as_told(Pid group, Micros now);
  void count_interrupt_as_told(Pid group, Micros now);

  // A real request has come after one of those: whoever is still there is owed its SIGTERM.
  void withdraw_presumption(Pid group);

  // Every interactive shell in the command's group or below the command. False while one waits for its jobs.
  bool hang_up_shells(Pid command, Micros now);

 private:
  [[nodiscard]] bool to_group(int signal) const;
  [[nodiscard]] bool receives(const Process& process, Pid command, bool group) const;
  void send(Pid command, int signal, bool group);

  const Config& config_;
  ProcessTable& table_;
  Actions& out_;
};

}  // namespace podinit
