// Why a program could not be run, and the mend. Called only after a failure.
#pragma once

#include "base/text.h"

namespace podinit {

// After execve failed. False, with nothing written, if the files show no fault.
bool diagnose_launch(Str program, char** environment, Text& out);

// After a plain exit, which is how env and the shells report a fault in the #! line that started them.
bool diagnose_script(Str program, char** environment, int status, Text& out);

}  // namespace podinit
