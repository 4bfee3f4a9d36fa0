// Whether a container will sit out its grace period: a pure function of its processes and the terms of its stop.
#pragma once

#include "plugin/check/snapshot.h"
#include "plugin/check/stop_terms.h"

namespace plugin {

enum class Outcome : std::uint8_t { hangs, may_hang, unknown, stops };  // worst first

struct Verdict {
  Outcome outcome = Outcome::unknown;
  std::string reason;
  std::string mend = {};
  bool is_fleeting = false;  // it caught a script between two commands, so another look may tell more
};

Verdict judge(const Snapshot& snapshot, const StopTerms& terms);

const char* word_for(Outcome outcome);

}  // namespace plugin
