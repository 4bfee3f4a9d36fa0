// Names the shared library that kept a program from starting.
#pragma once

#include "base/text.h"
#include "launch/spawn.h"

namespace podinit {

// After the status 127, with which the ELF loader gives up. Only the loader knows where it looks, so it is asked to
// list the program's libraries, which runs none of their code. False, with nothing written, if it finds them all.
bool diagnose_libraries(const Launch& launch, Text& out);

}  // namespace podinit
