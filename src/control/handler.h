// Where a person reaches a running podinit: the control socket, the prompt, and the hold file.
#pragma once

#include "control/prompt.h"
#include "control/status.h"

namespace podinit {

// What the control handler needs of the loop.
class ControlHost {
 public:
  // For a verb that the state accepts. After `status`, the table of processes is as fresh as a scan can be.
  virtual void carry_out(const Request& request) = 0;
  [[nodiscard]] virtual Status status() const = 0;
  // How the command is launched.
  [[nodiscard]] virtual Launch launch_terms() const = 0;

 protected:
  ~ControlHost() = default;
};

class ControlHandler final : private Responder {
 public:
  static constexpr std::size_t most_descriptors = ControlServer::most_descriptors + 1;

  ControlHandler(ControlHost& host, Terminal& terminal) : prompt(terminal), host_(host) {}

  // Returns the longest that the wait for these may take.
  [[nodiscard]] Micros watch(std::span<pollfd> entries) const;
  void serve(std::span<const pollfd> entries);

  Prompt prompt;
  ControlServer server;

 private:
  int respond(Str line, Text& reply) override;
  void describe_shell(Text& reply, Str directory, std::span<char* const> words) const;

  ControlHost& host_;
};

// The words in --hold-file. What is wrong with the file is a warning, and no reason for a hold.
HoldSet read_hold_file(Str path, Log& log);

}  // namespace podinit
