// --install: a copy of the running binary, for an image that holds nothing to copy with.
#pragma once

#include "os/log.h"

namespace podinit {

// `destination` is a file, or a folder that gets one named podinit. The file appears whole or not at all.
// A podinit-shell that lies beside podinit is copied along.
// `invoked_as` finds the binary where there is no /proc. Returns the exit status.
int install(Str destination, const char* invoked_as, Log& log);

}  // namespace podinit
