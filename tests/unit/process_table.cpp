#include <vector>

#include "proc/table.h"
#include "unit/unit.h"

namespace {

// The pids of the tree, in its order.
std::string tree_of(Identity self, const std::vector<ProcStat>& stats) {
  std::array<Process, 8> processes;
  std::array<Process*, 8> tree{};
  ProcessTable table{.self = self, .by_pid = Vector<Process>(processes), .tree = Vector<Process*>(tree)};
  for (const ProcStat& stat : stats) table.by_pid.push({{stat}});
  table.link();
  std::string pids;
  for (const Process* process : table.tree) pids += std::to_string(process->pid) + " ";
  return pids;
}

}  // namespace

TEST_CASE("outside PID 1 only descendants count, and parents come first even where the pids have come round") {
  CHECK(tree_of({5, 4}, {{0, 1, 0, 1}, {0, 3, 9, 9}, {0, 6, 1, 9}, {0, 9, 5, 9}}) == "9 3 ");
}

TEST_CASE("a process is no child of a younger one that has its parent's pid") {
  CHECK(tree_of({5, 4}, {{0, 7, 9, 7}, {second, 9, 5, 9}}) == "9 ");
}

TEST_CASE("a loop of parents in a torn scan is left to the next one") {
  CHECK(tree_of({1, 1}, {{0, 7, 6, 7}, {0, 8, 9, 8}, {0, 9, 8, 8}}) == "7 ");
}
