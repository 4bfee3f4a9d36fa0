// What the options say about podinit's own output.
#pragma once

#include "base/strings.h"

namespace podinit {

enum class LogFormat : std::uint8_t { text, json };

struct LogOptions {
  Str termination_log;  // empty for the default
  LogFormat log_format = LogFormat::text;
  int verbosity = 0;
  bool quiet = false;
};

}  // namespace podinit
