// What check prints.
#pragma once

#include "plugin/check/verdict.h"

namespace plugin {

struct Finding {
  std::string namespace_name;
  std::string workload;
  std::string pod;
  std::string container;
  std::string first_process;  // empty if unseen
  StopTerms terms;
  Verdict verdict;
  std::string image;
  std::string entrypoint_from;  // the image from which inject took the command, if that is out of date

  [[nodiscard]] bool rests_on_assumption() const { return terms.signal_is_assumed && !first_process.empty(); }
  [[nodiscard]] std::int64_t seconds_at_stake() const {
    return verdict.outcome == Outcome::stops ? 0 : terms.grace / podinit::second;
  }
};

void sort_worst_first(std::vector<Finding>& findings);

// With a summary. Where a row is wider than `width`, every reason and fix goes below its row.
std::string table_of(const std::vector<Finding>& findings, bool with_namespaces, std::size_t width);
std::string json_of(const std::vector<Finding>& findings);

}  // namespace plugin
