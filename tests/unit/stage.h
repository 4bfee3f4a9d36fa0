// The state machine in a container that a test sets by hand. The command is pid 2.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "run/supervisor.h"
#include "unit/unit.h"

// Writes down what the core does, as "MILLISECONDS:what". No process ends unless the test or SIGKILL ends it.
struct Stage : Actions {
  using Kind = Event::Kind;
  static constexpr SignalSet term = signal_bit(SIGTERM);

  Stage() { add(2, 1); }
  virtual ~Stage() = default;

  // Born now, in the command's group.
  Facts& add(Pid pid, Pid parent, Program program = Program::other) {
    world[pid] = {{.started = now + epoch, .pid = pid, .parent_pid = parent, .group = 2}};
    world[pid].program = program;
    world[pid].idles_for = program == Program::idler ? never : 0;
    return world[pid];
  }
  Facts& add_sleep(Pid pid, Pid parent, Micros length = hour) {
    add(pid, parent, Program::sleep).idles_for = length;
    return world[pid];
  }
  Facts& command() { return world.at(2); }
  static Facts& make_trap(Facts& process) {
    process.program = Program::script;
    process.caught = term;
    return process;
  }

  void start() {
    config.command = arguments.data();
    memory.use_storage(storage);
    send({Kind::start});
  }
  void request(int signal = SIGTERM) {
    start();
    send({Kind::signal, signal});
  }
  void send(Event event) {
    for (answer = event; answer;) {
      const Event next = *answer;
      answer.reset();
      core.step(next, now + epoch);
    }
  }
  [[nodiscard]] Micros deadline() const { return core.deadline() - epoch; }
  void run_until(Micros time) {
    while (core.phase() != Phase::done && deadline() <= time) {
      now = std::max(now, deadline());
      send({Kind::time});
    }
    now = std::max(now, time);
  }
  // The process ends, and podinit hears of it if it is its child.
  void end(Pid pid, int status = 0) {
    const bool is_child = world.at(pid).parent_pid == 1;
    world.erase(pid);
    for (auto& [key, seen] : world) seen.parent_pid = seen.parent_pid == pid ? 1 : seen.parent_pid;
    if (is_child) {
      send(pid == 2 ? Event{Kind::ended, status} : Event{.kind = Kind::orphan_ended, .value = pid, .status = status});
    }
    if (is_child) send({Kind::reaped, world.empty() ? 0 : 1});
    run_until(now);
  }
  void note(const std::string& what) { story += std::to_string(now / millisecond) + ":" + what + " "; }

  void signal(Pid target, int signal) override {
    if (signal != SIGCONT) note(formatted("{s}>{}", {signal, target}));
    if (signal != SIGKILL) return;
    std::erase_if(world, [&](const auto& entry) { return target == everyone || entry.first == target; });
    for (auto& [pid, seen] : world) seen.parent_pid = seen.parent_pid == target ? 1 : seen.parent_pid;
  }
  void launch() override { answer = {Kind::launched, 2}; }
  void scan(Scope scope) override {
    const bool has_group = std::any_of(world.begin(), world.end(), [](auto& entry) { return entry.second.group == 2; });
    ProcessTable& table = memory.table();
    table.begin({core.command(), has_group ? 2 : 0, !world.empty(), !world.empty()});
    if (scope.command_alone && world.contains(2)) table.last_pid = world.rbegin()->first;
    for (const auto& [pid, seen] : world) {
      Pid top = pid;
      while (top > 2) top = world.contains(top) ? world.at(top).parent_pid : 0;
      if (table.last_pid == 0 || top == 2) table.by_pid.push({seen});
    }
    table.link();
    for (Process* process : table.tree) process->listens = process->listens && scope.listeners;
    table.finish(Sight::whole);
    now += scan_takes;
    ++scans;
    answer = {Kind::scanned};
  }
  bool refresh(Facts& /*child*/) override { return true; }
  void say(Notice notice, std::int64_t /*value*/) override {
    if (notice == Notice::slow && notes_slow) note("slow");
  }
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& /*terms*/) override {
    if (notice == StopNotice::went_on) ++scripts_gone_on;
    reasons[process.seen.pid] = verdict.reason;
  }
  void report_time_up(bool /*shows_who*/) override {}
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

  static constexpr Micros epoch = hour;  // since the machine's boot
  Micros now = 0;
  Micros scan_takes = 0;
  int scans = 0;
  int scripts_gone_on = 0;
  bool notes_slow = true;
  std::string first_word = "sh";
  std::array<char*, 2> arguments{first_word.data()};
  alignas(Record) std::array<std::byte, Memory::storage_size(8)> storage;
  Config config;
  Memory memory{{1, 1}};
  Supervisor core{config, memory, *this};
  std::map<Pid, Facts> world;
  std::map<Pid, Reason> reasons;  // the last that podinit gave
  std::optional<Event> answer;
  std::string story;
};
