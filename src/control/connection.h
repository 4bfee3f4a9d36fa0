// Finds this container's podinit, and asks it one thing.
#pragma once

#include "control/socket.h"
#include "os/log.h"

namespace podinit {

struct Reply {
  Pid from = 0;
  int status = 0;
  std::span<char> body;  // followed by a NUL
  Pages storage;
};

// Nothing, with the reason logged, if no podinit answers.
std::optional<Reply> ask_podinit(Str line, Log& log);

}  // namespace podinit
