// Why a program could not be run, and the mend. Called only after a failure.
#pragma once

#include "base/text.h"

namespace podinit {

// After execve failed. False, with nothing written, if the files show no fault.
bool diagnose_launch(Str program, char** environment, Text& out);

// After a plain exit with 127, which is how `#!/usr/bin/env` reports its own failure to launch.
bool diagnose_env_script(Str program, char** environment, Text& out);

}  // namespace podinit
