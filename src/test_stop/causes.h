// Why a process failed or had to be killed, with a fix that works for that cause.
#pragma once

#include "test_stop/findings.h"

namespace podinit {

void explain_failure(const Actor& actor, const Story& story, Finding& found);

// It was still there at the time limit. Writes nothing if another process is the cause.
void explain_hang(const Actor& actor, const Story& story, Finding& found);

// With no init, it was still there when the command ended.
void explain_kill_at_exit(const Actor& actor, const Story& story, Finding& found);

}  // namespace podinit
