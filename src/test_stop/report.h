// The report of --test-stop: the processes, the timeline and, last, the verdict.
#pragma once

#include "test_stop/findings.h"

namespace podinit {

// As text, within 100 columns and with long lists cut short. As JSON, one object a line.
Grade write_report(const Story& story, LogFormat format, Text& out);

}  // namespace podinit
