// One attempt at a target that is no command. It blocks, so it runs in a child of its own.
#pragma once

#include "config/target.h"
#include "wait/finding.h"

namespace podinit {

// `progress` is kept up to date with what to report if the attempt is killed.
Finding probe(const Target& target, Finding& progress);

}  // namespace podinit
