// Stops every workload under podinit and under what people use in its place, and prints who finished the work.
// TEST_WORKLOAD=TEXT keeps to the workloads whose name holds TEXT.
#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <list>
#include <span>
#include <sstream>
#include <thread>

#include "workloads/trial.h"

namespace workloads {
namespace {

namespace fs = std::filesystem;

struct Entrant {
  const char* name;
  const char* init;
};

constexpr std::array<Entrant, 5> entrants{{
    {"podinit", "podinit --"},
    {"tini", "/usr/bin/tini --"},
    {"`tini -g`", "/usr/bin/tini -g --"},
    {"dumb-init", "/usr/bin/dumb-init --"},
    {"no init", ""},
}};

// A stop is mostly waiting, so this many workloads share one grace period. None starts meanwhile, which is costly.
constexpr std::size_t batch_size = 6;

struct Row {
  Workload workload;
  std::vector<Verdict> verdicts = {};  // one for each entrant, then that of the mend, if there is one

  [[nodiscard]] const Verdict& podinit() const { return verdicts.front(); }
  [[nodiscard]] const Verdict& mended() const { return verdicts.at(entrants.size()); }
};

bool installed(const std::string& tool) { return support::run("command -v " + tool).status == 0; }

std::vector<Row> runnable_rows() {
  const char* wanted = std::getenv("TEST_WORKLOAD");
  std::vector<Row> rows;
  for (const Workload& workload : catalogue()) {
    if (wanted != nullptr && !support::has(workload.name, wanted)) continue;
    const auto missing = std::find_if_not(workload.tools.begin(), workload.tools.end(), installed);
    if (missing == workload.tools.end()) {
      rows.push_back({workload});
    } else {
      support::skip(workload.name + ": " + *missing + " is not installed");
    }
  }
  return rows;
}

std::vector<std::string> inits_for(const Workload& workload) {
  std::vector<std::string> inits(entrants.size());
  std::transform(entrants.begin(), entrants.end(), inits.begin(), [](const Entrant& entrant) { return entrant.init; });
  if (!workload.mend.empty()) inits.push_back("env " + workload.mend + " podinit --");
  return inits;
}

// Returns when the work is in flight under every init.
std::list<Trial> start(const Workload& workload, const fs::path& folder) {
  fs::create_directories(folder);
  if (!workload.prepare.empty()) support::must("cd " + support::shell_quote(folder) + " && " + workload.prepare);
  std::list<Trial> trials;
  for (const std::string& init : inits_for(workload)) {
    trials.emplace_back(workload, init, folder / std::to_string(trials.size()));
  }
  for (Trial& trial : trials) trial.await_work_in_flight();
  return trials;
}

void stop_together(std::list<Trial>& trials) {
  for (Trial& trial : trials) trial.request_stop();
  // Not support::eventually, whose pauses grow too long for the times in the table.
  while (std::count_if(trials.begin(), trials.end(), [](Trial& trial) { return !trial.poll(); }) > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void run_batch(std::span<Row> rows) {
  const fs::path folder = fs::absolute("batch");
  fs::remove_all(folder);
  std::list<Trial> trials;
  for (const Row& row : rows) trials.splice(trials.end(), start(row.workload, folder / std::to_string(trials.size())));
  stop_together(trials);
  auto trial = trials.begin();
  for (Row& row : rows) {
    row.verdicts.resize(inits_for(row.workload).size());
    for (Verdict& verdict : row.verdicts) verdict = (trial++)->verdict();
  }
}

std::string cell(const Verdict& verdict) {
  if (!verdict.finished) return "**lost**";
  if (verdict.killed) return "done, killed";
  std::ostringstream text;
  text << "done, " << std::fixed << std::setprecision(1) << verdict.seconds << " s";
  return text.str();
}

void print_table(const std::vector<Row>& rows) {
  std::cout << "\n| workload |";
  for (const Entrant& entrant : entrants) std::cout << " " << entrant.name << " |";
  std::cout << "\n| --- |";
  for (std::size_t column = 0; column < entrants.size(); ++column) std::cout << " --- |";
  std::array<int, entrants.size()> totals{};
  for (const Row& row : rows) {
    std::cout << "\n| " << row.workload.name << " |";
    for (std::size_t column = 0; column < entrants.size(); ++column) {
      std::cout << " " << cell(row.verdicts[column]);
      if (column == 0 && !row.workload.mend.empty()) {
        std::cout << "; with `" << row.workload.mend << "` " << cell(row.mended());
      }
      std::cout << " |";
      totals[column] += row.verdicts[column].finished ? 1 : 0;
    }
  }
  std::cout << "\n| **finished, of " << rows.size() << "** |";
  for (const int total : totals) std::cout << " **" << total << "** |";
  std::cout << "\n\nA time is from the stop signal to the container's end. \"killed\": it was still running after "
            << grace_period.count() << " s.\n"
            << std::endl;
}

void judge(const Row& row) {
  INFO(row.workload.name, "\nunder podinit:\n", row.podinit().output);
  if (row.workload.mend.empty()) {
    // Also where no other entrant finishes it: a workload that nobody can finish would compare nothing.
    CHECK(row.podinit().finished);
    CHECK_FALSE(row.podinit().killed);
  } else {
    CHECK_MESSAGE(row.mended().finished, "with ", row.workload.mend, ":\n", row.mended().output);
    WARN_FALSE_MESSAGE(row.podinit().finished, "it may no longer need its mend");
  }
}

TEST_CASE("podinit finishes the work in flight of real programs: with no option, or else with the named mend") {
  SKIP_UNLESS(support::is_real_root(), support::needs_root);
  for (const std::string tool : {"/usr/bin/tini", "/usr/bin/dumb-init", "/usr/bin/python3", "nsenter"}) {
    SKIP_UNLESS(installed(tool), tool + " is not installed");
  }
  std::vector<Row> rows = runnable_rows();
  REQUIRE_FALSE(rows.empty());
  for (std::size_t first = 0; first < rows.size(); first += batch_size) {
    run_batch(std::span(rows).subspan(first, std::min(batch_size, rows.size() - first)));
  }
  print_table(rows);
  for (const Row& row : rows) judge(row);
}

}  // namespace
}  // namespace workloads
