// Checks on how a run ends.
#pragma once

#include "process/scene.h"

namespace support {

// Expects that status, and as all the output one line of podinit's that holds each of `named`.
inline void check_one_line(const Outcome& outcome, int status, const std::vector<std::string>& named) {
  CHECK_MESSAGE(outcome.status == status, outcome.output);
  CHECK_MESSAGE(outcome.output.starts_with("podinit: "), outcome.output);
  CHECK_MESSAGE(occurrences(outcome.output, "\n") == 1, outcome.output);
  for (const std::string& part : named) CHECK_MESSAGE(has(outcome.output, part), part, " is not in ", outcome.output);
}

// Expects podinit to refuse these options, and to run nothing.
inline void check_options_refused(const std::string& options, const std::vector<std::string>& named,
                                  const std::string& first = "") {
  CAPTURE(options);
  check_one_line(run_as_init("podinit " + options + " -- echo ran", first), 125, named);
}

// The output of a container that must succeed.
inline std::string output_of(const std::string& command, const std::string& first = "") {
  const Outcome outcome = run_as_init(command, first);
  CHECK_MESSAGE(outcome.status == 0, command, "\n", outcome.output);
  return outcome.output;
}

}  // namespace support
