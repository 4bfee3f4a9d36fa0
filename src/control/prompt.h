// The verbs of a hold, offered on stdin where that is a terminal, so that attaching is enough.
#pragma once

#include "control/socket.h"
#include "launch/spawn.h"
#include "launch/terminal.h"

namespace podinit {

class Prompt {
 public:
  explicit Prompt(Terminal& terminal) : terminal_(terminal) {}

  // Before podinit gives up privilege, which may be needed to open the terminal.
  void open();
  [[nodiscard]] bool exists() const { return fd_.is_open(); }

  // Shows the prompt and starts reading, or stops reading. Neither disturbs a shell that has the terminal.
  void offer();
  void withdraw() { offered_ = false; }

  [[nodiscard]] pollfd watch() const { return {offered_ && shell_ == 0 ? fd_.get() : -1, POLLIN, 0}; }
  // Reads a line and answers it. `shell` describes a debug shell except for its arguments.
  void serve(short events, Responder& responder, Launch shell);

  [[nodiscard]] Pid shell() const { return shell_; }
  void on_shell_ended(int status);

 private:
  void answer(Str line, Responder& responder, Launch shell);
  void print(Str text) const;

  Terminal& terminal_;
  Fd fd_;
  Pid shell_ = 0;
  bool offered_ = false;
  bool runs_command_ = false;  // in place of a shell
};

}  // namespace podinit
