// Why a program could not be run, and the fix. Called only after a failure.
#pragma once

#include "base/text.h"

namespace podinit {

// After execve failed. False, with nothing written, if the files show no fault.
bool diagnose_launch(Str program, char** environment, Text& out);

// After a plain exit, which is how env and the shells report a fault in the #! line that started them.
bool diagnose_script(Str program, char** environment, int status, Text& out);

// The ELF file that runs for this program, which for a script is its interpreter, and that file's loader. False if it
// has none.
bool find_loader(Str program, char** environment, Text& path, Text& loader);

}  // namespace podinit
