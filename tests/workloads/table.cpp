#include "workloads/table.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace workloads {
namespace {

std::string label(const Workload& workload) {
  const bool is_price = workload.expected == Expected::price_waits || workload.expected == Expected::price_cut_short;
  return (is_price ? "the price: " : "") + workload.name;
}

std::string cell(const Verdict& verdict) {
  if (!verdict.finished) return verdict.killed ? "**lost**, killed" : "**lost**";
  if (verdict.killed) return "done, killed";
  std::ostringstream text;
  text << "done, " << std::fixed << std::setprecision(1) << verdict.seconds << " s";
  return text.str();
}

}  // namespace

std::string markdown_table(const std::vector<Row>& rows) {
  std::ostringstream table;
  table << "| workload |";
  for (const Entrant& entrant : entrants) table << " " << entrant.name << " |";
  table << " `--test-stop` |\n| --- | --- |";
  for (std::size_t column = 0; column < entrants.size(); ++column) table << " --- |";
  for (const Row& row : rows) {
    table << "\n| " << label(row.workload) << " |";
    for (const Verdict& verdict : row.verdicts) table << " " << cell(verdict) << " |";
    table << (row.tested.status == 0   ? " passes"
              : row.tested.status == 2 ? " is unsure"
                                       : " fails")
          << (row.tested.finished ? ", done |" : ", **lost** |");
  }
  table << "\n| **finished, of " << rows.size() << "** |";
  for (std::size_t column = 0; column < entrants.size(); ++column) {
    const auto finished = [&](const Row& row) { return row.verdicts[column].finished; };
    table << " **" << std::count_if(rows.begin(), rows.end(), finished) << "** |";
  }
  table << " |\n\nA time is from the stop signal to the container's end. \"killed\": it was still running after "
        << grace_period.count()
        << " s.\npodinit has no option, except `--stop-signal` where a row has a `STOPSIGNAL`.\n";
  return table.str();
}

}  // namespace workloads
