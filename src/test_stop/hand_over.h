// An image whose command is podinit is tested by that podinit, which then is PID 1 and has its own options.
#pragma once

#include "config/config.h"
#include "os/log.h"

namespace podinit {

// Before anything in the environment is blanked or removed.
bool is_for_podinit_in_image(const Config& config, const char* invoked_as, char** environment);

// Executes the command. Returns the exit status if that fails.
int hand_over(const Config& config, char** environment, Log& log);

}  // namespace podinit
