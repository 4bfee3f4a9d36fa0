#include "proc/census.h"

#include <vector>

#include "unit/unit.h"

namespace {

struct Table {
  Table(Identity self, std::size_t room) : processes(2 * room), groups(2 * room), census(self) {
    census.use_storage(processes, groups);
  }

  // The pids that the census then holds.
  std::string look(const std::vector<Sighting>& sightings) {
    census.begin();
    for (const Sighting& sighting : sightings) census.add(sighting);
    census.finish();
    std::string pids;
    for (const Process& process : census.processes()) pids += std::to_string(process.pid) + " ";
    return pids;
  }

  std::vector<Process> processes;
  std::vector<Group> groups;
  Census census;
};

}  // namespace

TEST_CASE("outside PID 1 only descendants count, and a group with a stranger is not signalled whole") {
  Table table({5, 4}, 8);
  CHECK(table.look({{0, 1, 0, 1}, {0, 3, 9, 9}, {0, 6, 1, 9}, {0, 9, 5, 9}}) == "3 9 ");
  CHECK(!table.census.find_group(9)->whole);
}

TEST_CASE("a reused pid is a new process") {
  Table table({1, 1}, 8);
  table.look({{0, 7, 1, 7}});
  table.census.find(7)->told_at = 1;
  table.look({{0, 7, 1, 7}});
  CHECK(table.census.find(7)->told());
  table.look({{second, 7, 1, 7}});
  CHECK(!table.census.find(7)->told());
}

TEST_CASE("a full table keeps those it knows, and leaves the rest to later rounds") {
  Table table({1, 1}, 2);
  CHECK(table.look({{0, 7, 1, 7}, {0, 8, 1, 7}, {0, 9, 1, 7}}) == "7 8 ");
  CHECK(table.look({{0, 2, 1, 7}, {0, 7, 1, 7}, {0, 8, 1, 7}}) == "7 8 ");
  CHECK(table.census.truncated());
  CHECK(table.look({{0, 9, 1, 7}}) == "9 ");
}

TEST_CASE("a parent that died during a look makes an orphan only at the next, and a loop of parents ends") {
  Table table({1, 1}, 8);
  const std::vector<Sighting> torn{{0, 7, 6, 7}, {0, 8, 9, 8}, {0, 9, 8, 8}};
  table.look(torn);
  CHECK(!table.census.find(7)->orphan());
  CHECK(table.look(torn) == "7 8 9 ");
  CHECK(table.census.find(7)->orphan());
}
