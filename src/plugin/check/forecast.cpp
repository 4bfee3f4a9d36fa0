#include "plugin/check/forecast.h"

#include <map>
#include <set>

#include "plugin/check/inits.h"
#include "run/supervisor.h"

namespace plugin {
namespace {

using podinit::Event;
using podinit::Facts;
using podinit::Micros;
using podinit::Pid;

class Forecaster final : private podinit::Actions {
 public:
  Forecaster(const Snapshot& snapshot, const Seen& init, const podinit::Config& config, const Heeds& heeds)
      : snapshot_(snapshot),
        heeds_(heeds),
        self_(init.pid),
        memory_({init.pid, init.group}),
        core_(config, memory_, *this),
        began_(snapshot.taken_at + podinit::second),
        now_(began_) {
    for (const Seen& process : snapshot.processes) {
      if (process.parent_pid != self_ && !world_.contains(process.parent_pid)) continue;
      Facts& facts = world_[process.pid] = process;
      facts.state = process.busy() ? 'S' : process.state;
      // The deletion may come just as a sleep of a loop begins.
      if (facts.program == podinit::Program::sleep) facts.started = began_;
      if (command_ == 0) command_ = process.pid;
    }
    storage_.resize(podinit::Memory::storage_size(world_.size() + 1));
    memory_.use_storage(storage_);
  }

  Forecast run(int signal, Micros time_left) {
    send({Event::Kind::start});
    send({.kind = Event::Kind::signal, .value = signal, .from_outside = true});
    while (core_.phase() != podinit::Phase::done) {
      if (let_processes_act()) continue;
      // The stop polls, so a long grace period is crossed in growing steps.
      now_ = std::max(core_.deadline(), now_ + (now_ - began_) / 50);
      if (now_ - began_ >= time_left) break;
      send({Event::Kind::time});
    }
    forecast_.ends_in_time = core_.phase() == podinit::Phase::done;
    for (const Seen& process : snapshot_.processes) {
      if (forecast_.left == nullptr && world_.contains(process.pid)) forecast_.left = &process;
    }
    for (const Pid script : trapped_) {
      if (world_.contains(script) && !foreground_of(script).empty()) {
        forecast_.behind_trap = foreground_of(script).back();
      }
    }
    return forecast_;
  }

 private:
  void send(Event event) {
    for (answer_ = event; answer_ && core_.phase() != podinit::Phase::done;) {
      core_.step(*std::exchange(answer_, std::nullopt), now_);
    }
  }

  [[nodiscard]] std::vector<const Seen*> children_of(Pid parent) const {
    std::vector<const Seen*> children = snapshot_.children_of(*snapshot_.find(parent));
    std::erase_if(children,
                  [&](const Seen* child) { return !world_.contains(child->pid) || ending_.contains(child->pid); });
    return children;
  }

  [[nodiscard]] std::vector<const Seen*> foreground_of(Pid script) const {
    std::vector<const Seen*> commands = children_of(script);
    std::erase_if(commands, [&](const Seen* child) { return !defers_trap(*child, world_.at(script)); });
    return commands;
  }

  // NOLINTNEXTLINE(misc-no-recursion): a snapshot's size bounds it
  void end_with_children(Pid pid) {
    for (const Seen* child : children_of(pid)) end_with_children(child->pid);
    ending_.insert(pid);
  }

  void run_trap_if_possible(Pid script) {
    for (const Seen* command : foreground_of(script)) {
      const bool has_slept =
          command->program == podinit::Program::sleep && command->idles_for > 0 && now_ - began_ >= command->idles_for;
      if (has_slept) ending_.insert(command->pid);
    }
    if (!foreground_of(script).empty()) return;
    for (const Seen* job : children_of(script)) {
      if (!snapshot_.only_passes_time(*job)) forecast_.awaited = job;
    }
    ending_.insert(script);
  }

  // False if none has ended.
  bool let_processes_act() {
    for (const Pid script : trapped_) {
      if (world_.contains(script)) run_trap_if_possible(script);
    }
    const std::set<Pid> ended = std::exchange(ending_, {});
    for (const Pid pid : ended) world_.erase(pid);
    for (auto& [pid, facts] : world_) facts.parent_pid = ended.contains(facts.parent_pid) ? self_ : facts.parent_pid;
    for (const Pid pid : ended) {
      send(pid == core_.command() ? Event{Event::Kind::ended} : Event{Event::Kind::orphan_ended, pid});
    }
    if (!ended.empty()) send({Event::Kind::reaped, world_.empty() ? 0 : 1});
    return !ended.empty();
  }

  void deliver(Facts& process, int signal) {
    const bool takes_it =
        podinit::has_signal(process.handled(), signal) || init_of(*snapshot_.find(process.pid)) != Init::none;
    const bool is_fatal = signal == SIGKILL || (process.is_interactive() && signal == SIGHUP);
    const bool is_ignored = podinit::has_signal(process.ignored, signal) || process.is_interactive();
    if (signal == SIGCONT) {
      process.state = 'S';
    } else if (is_ignored && !is_fatal) {
      return;
    } else if (is_fatal || !takes_it) {
      ending_.insert(process.pid);
    } else if (process.is_script()) {
      trapped_.insert(process.pid);
    } else if (heeds_(*snapshot_.find(process.pid), signal)) {
      end_with_children(process.pid);
    }
  }

  void signal(Pid target, int signal) override {
    for (auto& [pid, facts] : world_) {
      if (target == podinit::everyone || target == pid || target == -facts.group) deliver(facts, signal);
    }
  }

  void scan(podinit::Scope /*scope*/) override {
    const bool has_group = std::ranges::any_of(world_, [&](const auto& one) { return one.second.group == command_; });
    podinit::ProcessTable& table = memory_.table();
    table.begin({core_.command(), has_group ? command_ : 0, !world_.empty(), !world_.empty()});
    for (const auto& [pid, facts] : world_) table.by_pid.push({facts});
    table.link();
    table.finish(podinit::Sight::whole);
    answer_ = {Event::Kind::scanned};
  }

  void launch() override { answer_ = {Event::Kind::launched, command_}; }
  bool refresh(Facts& /*child*/) override { return false; }
  void report(podinit::StopNotice /*notice*/, const podinit::Record& /*process*/, const podinit::Verdict& /*verdict*/,
              const podinit::Terms& /*terms*/) override {}
  void report_time_up(bool /*shows_who*/) override {}
  void say(podinit::Notice /*notice*/, std::int64_t /*value*/) override {}
  void suspend(int /*signal*/) override {}
  void take_terminal() override {}
  void read_hold_file() override {}
  void probe(std::size_t /*index*/) override {}
  void cancel_probe(std::size_t /*index*/) override {}
  void report_dependency(std::size_t /*index*/) override {}

  const Snapshot& snapshot_;
  const Heeds& heeds_;
  Pid self_;
  Pid command_ = 0;
  std::vector<std::byte> storage_;
  podinit::Memory memory_;
  podinit::Supervisor core_;
  Micros began_;
  Micros now_;
  std::map<Pid, Facts> world_;
  std::set<Pid> trapped_;  // the scripts that have had the signal
  std::set<Pid> ending_;
  std::optional<Event> answer_;
  Forecast forecast_;
};

}  // namespace

Forecast forecast_stop(const Snapshot& snapshot, const Seen& init, podinit::Config config, int signal, Micros time_left,
                       const Heeds& heeds) {
  // The command is running already.
  std::string program = "command";
  std::array<char*, 2> command{program.data(), nullptr};
  config.command = command.data();
  config.targets = {};
  config.holds = 0;
  config.hold_file = {};
  config.timeout = podinit::never;
  return Forecaster(snapshot, init, config, heeds).run(signal, time_left);
}

// Each pid moves up by one, so that podinit can be the first.
Snapshot with_podinit(const Snapshot& snapshot, const Seen& first) {
  Snapshot changed = snapshot;
  for (Seen& process : changed.processes) {
    const bool is_first = process.pid == first.pid;
    process.parent_pid = is_first ? 1 : process.parent_pid + (process.parent_pid != 0 ? 1 : 0);
    process.group = (process.group == first.group ? first.pid : process.group) + 1;
    ++process.pid;
  }
  Seen init;
  init.pid = init.group = 1;
  std::string("podinit").copy(init.name.data(), init.name.size());
  init.arguments = {"podinit", "--stop-signal", "outside", "--", "command"};
  init.environment = Words{};
  init.shows_masks = true;
  changed.processes.insert(changed.processes.begin(), init);
  return changed;
}

}  // namespace plugin
