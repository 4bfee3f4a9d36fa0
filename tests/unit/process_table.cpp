#include "proc/table.h"

#include <vector>

#include "unit/unit.h"

namespace {

struct Table {
  Table(Identity self, std::size_t room) : processes(2 * room), groups(2 * room), table(self) {
    table.use_storage(processes, groups);
  }

  // The pids that the table then holds.
  std::string scan(const std::vector<ProcStat>& stats) {
    table.begin();
    for (const ProcStat& stat : stats) table.add(stat);
    table.finish();
    std::string pids;
    for (const Process& process : table.processes()) pids += std::to_string(process.pid) + " ";
    return pids;
  }

  std::vector<Process> processes;
  std::vector<Group> groups;
  ProcessTable table;
};

}  // namespace

TEST_CASE("outside PID 1 only descendants count, and a group with a unrelated is not signalled whole") {
  Table table({5, 4}, 8);
  CHECK(table.scan({{0, 1, 0, 1}, {0, 3, 9, 9}, {0, 6, 1, 9}, {0, 9, 5, 9}}) == "3 9 ");
  CHECK(!table.table.find_group(9)->whole);
}

TEST_CASE("a reused pid is a new process") {
  Table table({1, 1}, 8);
  table.scan({{0, 7, 1, 7}});
  table.table.find(7)->told_at = 1;
  table.scan({{0, 7, 1, 7}});
  CHECK(table.table.find(7)->told());
  table.scan({{second, 7, 1, 7}});
  CHECK(!table.table.find(7)->told());
}

TEST_CASE("a full table keeps those it knows, and leaves the rest to later rounds") {
  Table table({1, 1}, 2);
  CHECK(table.scan({{0, 7, 1, 7}, {0, 8, 1, 7}, {0, 9, 1, 7}}) == "7 8 ");
  CHECK(table.scan({{0, 2, 1, 7}, {0, 7, 1, 7}, {0, 8, 1, 7}}) == "7 8 ");
  CHECK(table.table.truncated());
  CHECK(table.scan({{0, 9, 1, 7}}) == "9 ");
}

TEST_CASE("a parent that died during a look makes an orphan only at the next, and a loop of parents ends") {
  Table table({1, 1}, 8);
  const std::vector<ProcStat> torn{{0, 7, 6, 7}, {0, 8, 9, 8}, {0, 9, 8, 8}};
  table.scan(torn);
  CHECK(!table.table.find(7)->orphan());
  CHECK(table.scan(torn) == "7 8 9 ");
  CHECK(table.table.find(7)->orphan());
}
