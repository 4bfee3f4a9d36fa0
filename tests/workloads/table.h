// The results of the comparison, and their form in Markdown.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "workloads/trial.h"

namespace workloads {

struct Entrant {
  const char* name;
  const char* init;  // the program and its options
};

inline constexpr std::array<Entrant, 5> entrants{{
    {"podinit", "podinit"},
    {"tini", "/usr/bin/tini"},
    {"`tini -g`", "/usr/bin/tini -g"},
    {"dumb-init", "/usr/bin/dumb-init"},
    {"no init", ""},
}};

struct Row {
  Workload workload;
  std::array<Verdict, entrants.size()> verdicts = {};
  Verdict tested = {};  // under --test-stop

  [[nodiscard]] const Verdict& podinit() const { return verdicts[0]; }
  [[nodiscard]] const Verdict& tini() const { return verdicts[1]; }
  [[nodiscard]] const Verdict& dumb_init() const { return verdicts[3]; }
  [[nodiscard]] const Verdict& no_init() const { return verdicts.back(); }
};

std::string markdown_table(const std::vector<Row>& rows);

}  // namespace workloads
