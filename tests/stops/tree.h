// Random process trees: scripts under three shells, with traps and without, parents that catch or ignore the signal,
// pipes, daemons, apps, jobs with handlers and without, and children that end early.
// Each piece of work says "NAME finished" when it is safe.
//
// No tree holds these, which podinit cuts short as the price of its rules:
//   - behind a trap, a job of over 5 s that listens on a fixed port;
//   - behind a trap, a job that is only a `sleep`;
//   - a program with no handler that counts on being PID 1.
// Work that nobody waits for finishes under tini only by a race with whatever else keeps the container up. So:
//   - a job that its own parent means to kill, or that nobody waits for, never ends;
//   - an app that a trap signals and leaves is no daemon, and can save before the head start ends.
// Such apps and the last lines in a log filter still race under tini, but podinit has to keep them every time.
#pragma once

#include "stops/trial.h"

namespace stops {

struct Tree {
  Plan plan;
  std::vector<std::string> work;  // the names
};

// The same tree for a seed, on any machine. What can finish under tini does so within 11 s of the request.
Tree grow_tree(unsigned seed);

}  // namespace stops
