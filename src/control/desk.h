// Where a person reaches a running podinit: the control socket, the prompt, and the hold file.
#pragma once

#include "control/prompt.h"
#include "control/status.h"

namespace podinit {

// What the desk needs of the loop.
class Office {
 public:
  virtual void dispatch(Event event) = 0;
  // With `fresh`, after a look at the processes.
  virtual Status status(bool fresh) = 0;
  // How the command is launched.
  [[nodiscard]] virtual Launch launch_terms() const = 0;

 protected:
  ~Office() = default;
};

class Desk final : private Responder {
 public:
  static constexpr std::size_t most_descriptors = ControlServer::most_descriptors + 1;

  Desk(Office& office, Terminal& terminal) : prompt(terminal), office_(office) {}

  void watch(std::span<pollfd> entries) const;
  void serve(std::span<const pollfd> entries);

  Prompt prompt;
  ControlServer server;

 private:
  int respond(Str line, Text& reply) override;
  void describe_shell(Text& reply, Str directory) const;

  Office& office_;
};

// The words in --hold-file. What is wrong with the file is a warning, and no reason for a hold.
HoldSet read_hold_file(Str path, Log& log);

}  // namespace podinit
