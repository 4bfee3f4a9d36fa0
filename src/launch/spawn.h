// The one way in which podinit runs a program.
#pragma once

#include "base/result.h"
#include "confine/privileges.h"
#include "proc/process.h"

namespace podinit {

struct Launch {
  // NULL-terminated. The slot before the first is lent too, for running a script that has no #! line.
  char** arguments = nullptr;
  char** environment = nullptr;
  bool own_group = true;
  int probe_stderr = -1;  // for a probe, whose stdin and stdout are /dev/null, and which dies with its parent
  int terminal = -1;      // whose foreground the new group becomes
  Confinement confinement = {};
};

struct Spawned {
  Pid pid = 0;
  // False under an emulator that runs vfork as fork. A failure to execute then shows only in the exit status.
  bool confirmed = true;
};

// Starts a child, and returns once it runs the program. A child that failed is reaped.
Result<Spawned> spawn(const Launch& launch);

// Turns this process into the program; returns only on failure.
Error become(const Launch& launch);

// Whether the fault lies with the program, not with podinit's preparations.
bool is_exec_failure(Error error);
int status_of_failure(Error error);

}  // namespace podinit
