// `podinit ctl VERB`: the client of the control socket.
#pragma once

#include "os/log.h"

namespace podinit {

// `arguments` follow the word "ctl". Returns the exit status.
int run_ctl(char** arguments, char** environment, Log& log);

}  // namespace podinit
