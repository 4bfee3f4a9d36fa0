// Whether a container will run until it is killed: a pure function of its processes and the terms of its stop.
#pragma once

#include "plugin/check/snapshot.h"
#include "plugin/check/stop_terms.h"

namespace plugin {

enum class Outcome : std::uint8_t { hangs, may_hang, unknown, stops };  // worst first

struct Verdict {
  Outcome outcome = Outcome::unknown;
  std::string reason;
  std::string fix = {};
  bool is_fleeting = false;  // another look, and a closer one, may tell more
};

Verdict judge(const Snapshot& snapshot, const StopTerms& terms);

// Whether the container would stop, for certain, with podinit before its command.
bool podinit_would_fix(const Snapshot& snapshot, const StopTerms& terms);

const char* word_for(Outcome outcome);

}  // namespace plugin
