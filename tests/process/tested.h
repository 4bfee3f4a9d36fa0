// Runs --test-stop. Each command makes the file "ready" once its processes are as they are to be stopped.
#pragma once

#include <array>
#include <regex>
#include <sstream>

#include "process/outcomes.h"

namespace support {

// Shell code for a script that waits with no child.
inline const std::string then_idle = "; mkfifo idle$$; exec 3<>idle$$; : >ready; read -r line <&3";

inline void await_ready() {
  eventually("the command is ready", [] { return run("rm ready").status == 0; });
}

// A moment for --test-stop: once a process of that name runs.
inline std::string cue_when(const std::string& name) {
  return "\"exec:sh -c 'cat /proc/[0-9]*/comm | grep -qx " + name + "'\"";
}

// Checks the report's form, and takes out what varies: pids, times, padding and where lines are wrapped.
inline Outcome steadied(Outcome outcome) {
  std::istringstream lines(outcome.output);
  std::string last;
  for (std::string line; std::getline(lines, line); last = line) CHECK_MESSAGE(line.size() <= 100, line);
  const std::array verdicts{"verdict: PASS", "verdict: FAIL", "verdict: UNSURE"};
  REQUIRE_MESSAGE(outcome.status < 3, outcome.output);
  CHECK_MESSAGE(last.starts_with(verdicts.at(static_cast<std::size_t>(outcome.status))), outcome.output);
  outcome.output = std::regex_replace(outcome.output, std::regex(R"(\[\d+\])"), "");
  outcome.output = std::regex_replace(outcome.output, std::regex(R"(\b[\d.]+m?s\b)"), "T");
  outcome.output = std::regex_replace(outcome.output, std::regex(R"((\S)( +|\n {9}(?=\S)))"), "$1 ");
  return outcome;
}

inline Outcome tested(const std::string& arguments, const std::string& when = "$PWD/ready",
                      const std::string& first = "") {
  must("rm -f ready idle*");
  return steadied(run_as_init("podinit -q --test-stop " + when + " " + arguments, first));
}

inline void check_fails(const Outcome& outcome, const std::string& fault, const std::string& fix) {
  CHECK(outcome.status == 1);
  CHECK_MESSAGE(occurrences(outcome.output, "\nfault: ") == 1, outcome.output);
  CHECK_MESSAGE(
      std::regex_search(outcome.output, std::regex("\nfault: " + fault + "\nfix: [^\n]*" + fix + "[^\n]*\nverdict")),
      outcome.output);
}

inline std::string script(const std::string& name, const std::string& text) {
  write_file(name, "#!/bin/sh\n" + text + "\n", 0755);
  return "./" + name;
}

}  // namespace support
