// What may be shown of a command line. Each `arguments` is the text of /proc/PID/cmdline.
#pragma once

#include "base/text.h"

namespace podinit {

// The name, and for an interpreter its script too: "python3 worker.py". This much may go into a log.
void add_label(Text& out, Str name, Str arguments);

// The command for a terminal. Whatever may be a password or a token is ***.
void add_masked_command(Text& out, Str arguments);
// The same for a command in a script, up to the first word that is masked: a quoted secret may go on after it.
void add_masked_script(Text& out, Str text);

// COMMAND, where the arguments are `sh -c SCRIPT` and that has one loop, `until COMMAND` or `while COMMAND`.
// Empty if the script also sleeps outside the loop, since a sleep then does not show that it is in there.
Str loop_condition(Str arguments);

}  // namespace podinit
