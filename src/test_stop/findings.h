// What was wrong with a tested stop, and how to mend it.
#pragma once

#include "test_stop/story.h"

namespace podinit {

struct Fault {
  const char* what = nullptr;  // a format, for the actor, its signal and the child
  const char* mend = nullptr;
  const Actor* child = nullptr;
};

// No `what` if the actor did nothing wrong, or was only kept waiting by another.
Fault fault_of(const Actor& actor, const Story& story);

// Its parent reaped it, so that it may have failed for all that podinit knows.
bool ended_unseen(const Actor& actor);

// A program that podinit's signal ended on the spot. Shells and idlers have nothing to save.
bool saved_nothing(const Actor& actor);

// Why the command would sit out the grace period as PID 1; null if it would not.
const char* why_it_needs_an_init(const Actor& command, const Story& story);

}  // namespace podinit
