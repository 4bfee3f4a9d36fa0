// Stops every workload under podinit and under what people use in its place, and prints who finished the work.
// TEST_WORKLOAD=TEXT keeps to the workloads whose name holds TEXT.
#include <algorithm>
#include <iostream>
#include <list>
#include <thread>

#include "workloads/table.h"

namespace workloads {
namespace {

namespace fs = std::filesystem;

// A start is all work and a stop mostly waiting, so any number of containers stop at once, but only so many start.
constexpr int most_starting = 3;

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

std::string init_for(const Workload& workload, const Entrant& entrant) {
  std::string init = entrant.init;
  if (init == "podinit" && workload.stop_signal != SIGTERM && workload.names_stop_signal) {
    init += " --stop-signal " + std::to_string(workload.stop_signal);
  }
  return init.empty() ? init : init + " --";
}

fs::path folder_of(std::size_t row) { return fs::absolute(std::to_string(row)); }

// Keeps every trial going until at most `most` are at `stage`.
void advance_until(std::list<Trial>& trials, int most, Trial::Stage stage) {
  // Not support::eventually, whose pauses grow too long for the times in the table.
  while (std::count_if(trials.begin(), trials.end(), [&](Trial& trial) { return trial.advance() == stage; }) > most) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

void run_side_by_side(std::vector<Row>& rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    fs::create_directory(folder_of(row));
    support::must("cd " + support::shell_quote(folder_of(row)) + "\n" + rows[row].workload.prepare);
  }
  std::list<Trial> trials;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Workload& workload = rows[row].workload;
    const auto begin = [&](const std::string& init) {
      advance_until(trials, most_starting - 1, Trial::Stage::starting);
      trials.emplace_back(workload, init, folder_of(row) / std::to_string(trials.size()));
    };
    for (const Entrant& entrant : entrants) begin(init_for(workload, entrant));
    begin(Trial::testing_init() + " --stop-signal " + std::to_string(workload.stop_signal) + " --");
  }
  advance_until(trials, 0, Trial::Stage::starting);
  advance_until(trials, 0, Trial::Stage::stopping);
  for (Row& row : rows) {
    for (Verdict& verdict : row.verdicts) {
      verdict = trials.front().verdict();
      trials.pop_front();
    }
    row.tested = trials.front().verdict();
    trials.pop_front();
  }
}

void check_against_tini(const Row& row) {
  const bool does_harm = row.tini().finished && !row.podinit().finished;
  if (row.workload.expected != Expected::price_cut_short) CHECK_FALSE_MESSAGE(does_harm, "tini keeps this work");
  const bool ends_alike = row.tini().finished && row.podinit().finished && row.tini().killed == row.podinit().killed;
  if (ends_alike || row.workload.expected == Expected::price_waits) CHECK(row.podinit().status == row.tini().status);
}

void check_against_expectation(const Row& row) {
  const Verdict& podinit = row.podinit();
  switch (row.workload.expected) {
    case Expected::done:
      CHECK(podinit.finished);
      CHECK_FALSE(podinit.killed);
      break;
    case Expected::done_then_killed:
      CHECK(podinit.finished);
      CHECK(podinit.killed);
      CHECK(row.tini().killed);
      break;
    case Expected::lost_by_all:
      for (const Verdict& verdict : row.verdicts) CHECK_FALSE(verdict.finished);
      CHECK_FALSE(podinit.killed);
      break;
    case Expected::price_waits:
      CHECK_FALSE(podinit.finished);
      CHECK(podinit.killed);
      CHECK(row.tini().killed);
      CHECK(support::has(podinit.output, "set --grace"));
      break;
    case Expected::price_cut_short:
      CHECK_FALSE(podinit.finished);
      CHECK_FALSE(podinit.killed);
      CHECK(row.no_init().finished);
      break;
  }
}

// With no --test-expect. It fails no stop that is good, and passes none that loses work but for a `sleep` that is cut.
void check_test_stop(const Row& row) {
  INFO("under --test-stop:\n", row.tested.output);
  const Expected expected = row.workload.expected;
  CHECK(row.tested.finished == row.podinit().finished);
  if (expected == Expected::price_cut_short) {
    CHECK(row.tested.status == (support::has(row.workload.name, "only `sleep") ? 0 : 2));
  } else if (row.tested.finished && expected != Expected::done_then_killed) {
    CHECK((row.tested.status == 0 || row.tested.status == 2));
  } else {
    CHECK(row.tested.status == 1);
  }
}

// The README has a few rows and the count, and docs/stopping.md has all rows. Under dumb-init, a row or two vary.
void check_pages(const std::vector<Row>& rows) {
  const std::string readme = support::read_file(std::getenv("TEST_SOURCE") + std::string("/README.md"));
  const std::string page = support::read_file(std::getenv("TEST_SOURCE") + std::string("/docs/stopping.md"));
  const auto cell = [](const Verdict& verdict) { return std::string(verdict.finished ? " yes |" : " **lost** |"); };
  int in_readme = 0;
  for (const Row& row : rows) {
    const std::string line = row.workload.name + " |" + cell(row.podinit()) + cell(row.tini());
    CHECK_MESSAGE(support::has(page, line), line);
    in_readme += support::occurrences(readme, "\n| " + line + cell(row.dumb_init()) + cell(row.no_init()));
  }
  CHECK(in_readme == support::occurrences(readme, "| yes |\n") + support::occurrences(readme, "| **lost** |\n"));
  const auto count = [&](auto entrant) {
    return std::to_string(std::ranges::count_if(rows, [&](const Row& row) { return (row.*entrant)().finished; }));
  };
  CHECK_HAS(readme, "Of " + std::to_string(rows.size()) + " workloads, " + count(&Row::podinit) +
                        " finish under podinit, and " + count(&Row::tini) + " under tini");
}

TEST_CASE("podinit finishes the long work of real programs, and all that tini does but for the stated price") {
  SKIP_UNLESS(support::is_real_root(), support::needs_root);
  for (const std::string tool : {"/usr/bin/tini", "/usr/bin/dumb-init", "/usr/bin/python3", "nsenter"}) {
    SKIP_UNLESS(installed(tool), tool + " is not installed");
  }
  std::vector<Row> rows = runnable_rows();
  REQUIRE_FALSE(rows.empty());
  run_side_by_side(rows);
  std::cout << "\n" << markdown_table(rows) << std::endl;
  for (const Row& row : rows) {
    INFO(row.workload.name, "\nunder podinit:\n", row.podinit().output);
    check_against_tini(row);
    check_against_expectation(row);
    check_test_stop(row);
  }
  check_pages(rows);
}

}  // namespace
}  // namespace workloads
