// The report of --test-stop: the processes, the timeline and, last, the verdict.
#pragma once

#include "base/text.h"
#include "test_stop/story.h"

namespace podinit {

// As text, within 100 columns and with long lists cut short. As JSON, one object a line.
void write_report(const Story& story, LogFormat format, Text& out);

}  // namespace podinit
