// Whether a container will sit out its grace period: a pure function of its processes and the terms of its stop.
#pragma once

#include "plugin/snapshot.h"
#include "plugin/stop_terms.h"

namespace plugin {

enum class Fate : std::uint8_t { hangs, may_hang, unknown, stops };  // worst first

struct Verdict {
  Fate fate = Fate::unknown;
  std::string reason;
  std::string mend = {};
  bool is_fleeting = false;  // it caught a script between two commands, so another look may tell more
};

Verdict judge(const Snapshot& snapshot, const StopTerms& terms);

const char* word_for(Fate fate);

}  // namespace plugin
