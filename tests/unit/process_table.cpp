#include "proc/table.h"

#include <vector>

#include "unit/unit.h"

namespace {

struct Scans {
  Scans(Identity self, std::size_t room) : storage(ProcessTable::storage_size(room)), table(self) {
    table.use_storage(storage);
  }

  // The pids that the table then holds.
  std::string scan(const std::vector<ProcStat>& stats) {
    table.begin();
    for (const ProcStat& stat : stats) table.add(stat);
    table.finish({}, 0);
    std::string pids;
    for (const Process& process : table.processes()) pids += std::to_string(process.pid) + " ";
    return pids;
  }

  std::vector<std::byte> storage;
  ProcessTable table;
};

}  // namespace

TEST_CASE("outside PID 1 only descendants count") {
  Scans scans({5, 4}, 8);
  CHECK(scans.scan({{0, 1, 0, 1}, {0, 3, 9, 9}, {0, 6, 1, 9}, {0, 9, 5, 9}}) == "3 9 ");
}

TEST_CASE("a reused pid is a new process") {
  Scans scans({1, 1}, 8);
  scans.scan({{0, 7, 1, 7}});
  scans.table.find(7)->sent = SIGTERM;
  scans.scan({{0, 7, 1, 7}});
  CHECK(scans.table.find(7)->sent == SIGTERM);
  scans.scan({{second, 7, 1, 7}});
  CHECK(scans.table.find(7)->sent == 0);
}

TEST_CASE("a full table keeps those it knows, and leaves the rest to later rounds") {
  Scans scans({1, 1}, 2);
  CHECK(scans.scan({{0, 7, 1, 7}, {0, 8, 1, 7}, {0, 9, 1, 7}}) == "7 8 ");
  CHECK(scans.scan({{0, 2, 1, 7}, {0, 7, 1, 7}, {0, 8, 1, 7}}) == "7 8 ");
  CHECK(scans.table.truncated());
  CHECK(scans.scan({{0, 9, 1, 7}}) == "9 ");
}

TEST_CASE("a parent that died during a scan makes an orphan only at the next, and a loop of parents ends") {
  Scans scans({1, 1}, 8);
  const std::vector<ProcStat> torn{{0, 7, 6, 7}, {0, 8, 9, 8}, {0, 9, 8, 8}};
  scans.scan(torn);
  CHECK(!scans.table.find(7)->orphan());
  CHECK(scans.scan(torn) == "7 8 9 ");
  CHECK(scans.table.find(7)->orphan());
}
