// The clocks of the state machine, to the microsecond. The simulation covers random trees; the process tests cover the
// kernel.
#include "run/supervisor.h"

#include <algorithm>
#include <vector>

#include "unit/unit.h"

namespace {

using Kind = Event::Kind;

// Writes down what the core does, as "MILLISECONDS:what". The command is pid 2.
struct Stage : Actions {
  virtual ~Stage() = default;

  void start() {
    config.command = command.data();
    table.use_storage(storage);
    send({Kind::start});
  }
  void send(Event event) {
    for (answer = event; answer;) {
      const Event next = *answer;
      answer.reset();
      core.step(next, now);
    }
  }
  void run_until(Micros time) {
    while (core.phase() != Phase::done && core.deadline() <= time) {
      now = std::max(now, core.deadline());
      send({Kind::time});
    }
    now = time;
  }
  void end(Pid pid, int status = 0) {
    std::erase_if(world, [&](const ProcStat& seen) { return seen.pid == pid; });
    for (ProcStat& seen : world) seen.parent_pid = seen.parent_pid == pid ? 1 : seen.parent_pid;
    if (pid == 2) send({Kind::ended, status});
    send({Kind::reaped, world.empty() ? 0 : 1});
  }
  void note(const std::string& what) { story += std::to_string(now / millisecond) + ":" + what + " "; }

  void signal(Pid target, int signal) override {
    if (signal != SIGCONT) note(formatted("{s}>{}", {signal, target}));
    if (signal == SIGKILL) {
      std::erase_if(world, [&](const ProcStat& seen) { return target == everyone || seen.pid == target; });
    }
  }
  void launch() override { answer = {Kind::launched, 2}; }
  void scan(Scope /*scope*/) override {
    table.begin();
    for (const ProcStat& seen : world) table.add(seen);
    table.finish({core.command(), core.command(), !world.empty(), !world.empty()}, 2);
    answer = {Kind::scanned};
  }
  bool refresh(Process& /*process*/) override { return true; }
  void say(Notice /*notice*/, std::int64_t /*value*/) override {}
  void report(StopNotice notice, std::int64_t /*value*/, const Process* /*process*/) override {
    if (notice == StopNotice::slow) note("slow");
    if (notice == StopNotice::head_start_ended) note("head-start");
  }
  void report_dependency(std::size_t /*index*/) override { note("said"); }
  void probe(std::size_t /*index*/) override {
    static constexpr ProbeResult closed{ProbeResult::Kind::closed};
    if (now < 4 * second) note("try");
    answer = {.kind = Kind::probed, .result = &closed};
  }
  void cancel_probe(std::size_t /*index*/) override { note("cancel"); }
  void suspend(int /*signal*/) override { note("suspend"); }
  void read_hold_file() override { answer = {Kind::hold_file_read, 0}; }
  void take_terminal() override {}

  std::array<char*, 1> command{};
  alignas(Process) std::array<std::byte, ProcessTable::storage_size(8)> storage;
  Config config;
  ProcessTable table{{1, 1}};
  Supervisor core{config, table, *this};
  std::vector<ProcStat> world{{0, 2, 1, 2}};
  std::optional<Event> answer;
  Micros now = 0;
  std::string story;
};

}  // namespace

TEST_CASE_FIXTURE(Stage, "after a request the group has no limit, and a slow stop is reported at doubling intervals") {
  world.push_back({0, 3, 2, 2});
  start();
  send({Kind::signal, SIGTERM});
  end(2, 143);
  run_until(45 * second);
  CHECK(story == "0:SIGTERM>2 0:SIGTERM>3 5000:slow 10000:slow 20000:slow 40000:slow ");
  end(3);
  run_until(now);
  CHECK(core.phase() == Phase::done);
  CHECK(core.exit_status() == 143);
}

TEST_CASE_FIXTURE(Stage,
                  "leftovers get 100 ms, bystanders follow the group by --drain at most, and each gets --drain") {
  config.drain = second;
  world.insert(world.end(), {{0, 3, 2, 2}, {0, 4, 0, 4}});
  start();
  end(2, 3);
  run_until(minute);
  CHECK(story == "100:SIGTERM>3 1000:SIGTERM>4 2000:SIGKILL>-1 ");
  CHECK(core.exit_status() == 3);
}

TEST_CASE_FIXTURE(Stage, "an orphan born after the request is signalled --drain later") {
  config.drain = second;
  world[0].caught = signal_bit(SIGTERM);
  start();
  send({Kind::signal, SIGTERM});
  now = 100 * millisecond;
  world.push_back({now, 3, 2, 2});
  end(2);
  run_until(2 * second);
  CHECK(story == "0:SIGTERM>2 1100:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Stage, "the head start is 5 s, or half of --grace, and counts from the forwarded request") {
  std::string expected = "0:SIGTERM>2 5000:head-start 5000:SIGTERM>3 5000:slow ";
  SUBCASE("by default") {}
  SUBCASE("with --grace") {
    config.grace = 8 * second;
    config.stop_delay = second;
    expected = "1000:SIGTERM>2 5000:head-start 5000:SIGTERM>3 ";
  }
  SUBCASE("with little left of --grace") {
    config.grace = 6 * second;
    config.stop_delay = 4 * second;
    expected = "4000:SIGTERM>2 5000:head-start 5000:SIGTERM>3 ";
  }
  SUBCASE("0") {
    config.head_start = 0;
    expected = "0:SIGTERM>-2 5000:slow ";
  }
  SUBCASE("never") {
    config.head_start = never;
    expected = "0:SIGTERM>2 5000:slow ";
  }
  world.push_back({0, 3, 2, 2});
  start();
  send({Kind::signal, SIGTERM});
  run_until(5 * second);
  CHECK(story == expected);
}

TEST_CASE_FIXTURE(Stage, "--grace counts from the request, through --stop-delay") {
  config.stop_delay = second;
  config.grace = 3 * second;
  start();
  send({Kind::signal, SIGTERM});
  run_until(3 * second);
  CHECK(story == "1000:SIGTERM>2 3000:SIGKILL>2 ");
}

TEST_CASE_FIXTURE(Stage, "a hold needs no wake-up before its end, which verbs put off and probes do not") {
  config.holds = hold_failure;
  start();
  end(2, 1);
  CHECK(core.deadline() == hour);
  now = minute;
  send({.kind = Kind::verb, .verb = Verb::live});
  CHECK(core.deadline() == hour);
  send({.kind = Kind::verb, .verb = Verb::status});
  CHECK(core.deadline() == hour + minute);
  run_until(2 * hour);
  CHECK(core.phase() == Phase::done);
  CHECK(core.exit_status() == 1);
}

TEST_CASE_FIXTURE(Stage, "attempts back off from 25 ms to 1 s, and an unchanged reason is repeated every 30 s") {
  std::array<Str, 1> target{};
  std::array<Dependency, 1> dependency{};
  config.targets = Vector<Str>(target);
  config.targets.push("db:1");
  config.wait_timeout = minute;
  core.use_storage(dependency);
  world.clear();
  start();
  run_until(hour);
  CHECK(story == "0:try 0:said 25:try 75:try 175:try 375:try 775:try 1575:try 2575:try 3575:try 30575:said ");
  CHECK(core.exit_status() == 124);
}
