// podinit's own file, and the one that may lie beside it.
#pragma once

#include "base/text.h"

namespace podinit {

// The path that podinit was started by, where that is absolute. /proc/self/exe would name a ConfigMap's dated folder.
void add_own_path(Text& out);

// False, with `out` empty, if there is no podinit-shell beside podinit.
bool find_podinit_shell(Text& out);

}  // namespace podinit
