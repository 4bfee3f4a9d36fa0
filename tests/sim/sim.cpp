// usage: sim [COUNT [FIRST_SEED]]
// Runs the real state machine against the model kernel, one random container a seed, before the judge.
// A full run also fails if some reason never sent a signal.
// With a COUNT of 1 it tells the story of that seed.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "run/supervisor.h"
#include "sim/judge.h"

namespace sim {
namespace {

using Kind = Event::Kind;
using Tally = std::map<Reason, int>;  // of the signals sent

constexpr std::uint64_t full_run = 10000;
constexpr Micros wake_up = 200;  // podinit wakes a little late, so events merge

// The other reasons only ever explain a wait.
bool has_every_reason(const Tally& tally) {
  bool complete = true;
  for (int number = 0; number < static_cast<int>(Reason::settling); ++number) {
    const auto reason = static_cast<Reason>(number);
    const auto only_waits = {Reason::left_to_parent, Reason::after_the_work, Reason::job_behind_trap};
    if (tally.contains(reason) || std::ranges::count(only_waits, reason) != 0) continue;
    std::cout << "no signal was sent since " << words_for(reason) << '\n';
    complete = false;
  }
  return complete;
}

Config random_config(Dice& dice, std::span<Str> lists, char** command) {
  Config config;
  config.use_storage(lists);
  config.pause = dice.one_in(12);
  config.command = config.pause ? nullptr : command;
  config.signal_to = dice.pick(
      {SignalTo::group, SignalTo::group, SignalTo::group, SignalTo::group_all, SignalTo::child, SignalTo::automatic});
  config.drain_given = dice.one_in(3);
  if (config.drain_given) config.drain = dice.pick({Micros{0}, 300 * millisecond, second, second, 8 * second, never});
  if (dice.one_in(3)) config.head_start = dice.pick({Micros{0}, 400 * millisecond, 400 * millisecond, never});
  if (dice.one_in(4)) config.stop_signals |= signal_bit(SIGQUIT);
  config.declares_interrupt = dice.one_in(4);
  if (dice.one_in(5)) config.grace = dice.up_to(dice.pick({2 * second, 14 * second}));
  if (dice.one_in(6)) config.stop_delay = dice.up_to(500 * millisecond);
  if (dice.one_in(8)) config.timeout = dice.up_to(dice.pick({200 * millisecond, second}));
  config.wait_all = dice.one_in(8);
  if (dice.one_in(config.timeout != never ? 2 : 4)) config.holds = static_cast<HoldSet>(dice.below(8));
  config.hold_timeout = dice.up_to(2 * second);
  if (dice.one_in(4)) config.ok_statuses.add(3);
  if (dice.one_in(10) && !config.pause) config.targets.push("/file");
  if (dice.one_in(2)) config.wait_timeout = dice.up_to(300 * millisecond);
  return config;
}

class Simulation final : Actions {
 public:
  Simulation(std::uint64_t seed, std::span<Str> lists, Tally& tally, bool narrate)
      : dice_(seed),
        self_(dice_.pick<Identity>({{1, 0}, {1, 1}, {1, 1}, {4, 3}})),
        has_proc_(!dice_.one_in(10)),
        narrate_(narrate),
        tally_(tally),
        config_(random_config(dice_, lists, command_.data())),
        judge_(config_, kernel_, has_proc_),
        kernel_(dice_, self_, judge_),
        memory_(self_),
        core_(config_, memory_, *this) {
    memory_.use_storage(storage_);
    if (dice_.one_in(6)) memory_.table().most_for_frequent_scans = 0;
    core_.use_storage(std::span(&dependency_, config_.targets.size()));
  }

  void run() try {
    Micros request_at = kernel_.now + dice_.up_to(dice_.pick({50 * millisecond, second, 3 * second}));
    const Micros runtime_kills_at = request_at + 20 * second;
    kernel_.forking_ends_at = request_at + dice_.pick({second, 7 * second});
    Micros outsider_at = kernel_.now + dice_.up_to(100 * millisecond);
    tell_options();
    dispatch({Kind::start});
    for (int turn = 0; !has_exited(); ++turn) {
      const Micros next =
          std::min({core_.deadline(), kernel_.next_activity(), request_at, outsider_at, probe_ends_at_});
      require(turn < 20000, "podinit does not spin");
      if (next > runtime_kills_at) return require(core_.state().stopping, "no state is stuck");
      kernel_.now = std::max(kernel_.now, next) + 1 + dice_.up_to(wake_up);
      kernel_.run_tasks();
      if (kernel_.now >= outsider_at) outsider_at = act_from_outside();
      if (kernel_.now >= request_at) request_at = request_stop();
      if (kernel_.now >= probe_ends_at_) end_probe();
      reap();
      if (kernel_.now >= core_.deadline()) dispatch({Kind::time});
      if (!has_exited()) judge_.on_sleep();
    }
    judge_.on_exit(core_.exit_status());
  } catch (const std::logic_error&) {
    tell("broken");
    throw;
  }

 private:
  [[nodiscard]] bool has_exited() const { return core_.phase() == Phase::done; }

  void tell_options() const {
    if (!narrate_) return;
    std::cout << "pid " << self_.pid << " proc " << has_proc_ << " mode " << static_cast<int>(config_.signal_to)
              << " head " << config_.head_start.value_or(-1) << " drain " << config_.drain << " given "
              << config_.drain_given << " grace " << config_.grace.value_or(-1) << " delay " << config_.stop_delay
              << " pause " << config_.pause << " wait-all " << config_.wait_all << " holds " << config_.holds
              << " large " << (memory_.table().most_for_frequent_scans == 0) << '\n';
  }

  // Each task is PID<PARENT gGROUP mMANNER, its program ($ script, # interactive, ~ idler, a comma for a sleep),
  // and then: Background, Foreground, Terminal, No permission, Listens, in the Gap, Running, suspended (Z),
  // stopping (!), zombie (X), and its pipes.
  void tell(const char* what, std::int64_t a = 0, std::int64_t b = 0) const {
    if (!narrate_) return;
    std::cout << kernel_.now - 100 * second << ' ' << what << ' ' << a << ' ' << b << " |";
    for (const Task& t : kernel_.tasks) {
      std::cout << ' ' << t.pid << '<' << t.parent << 'g' << t.group << 'm' << static_cast<int>(t.manner);
      std::cout << "-?$#,~"[static_cast<int>(t.program)];
      const char* letter = "BFTNLGRZ!X";
      for (const bool flag : {t.background, t.foreground, t.has_terminal, t.no_permission, t.listens, t.in_gap,
                              t.running, t.suspended, t.stopping, t.zombie}) {
        if (flag) std::cout << *letter;
        ++letter;
      }
      if (t.input != 0) std::cout << 'i' << t.input;
      if (t.output != 0) std::cout << 'o' << t.output;
    }
    std::cout << '\n';
  }

  void dispatch(Event event) {
    for (answer_ = event; answer_ && !has_exited();) {
      const Event next = *answer_;
      answer_.reset();
      if (next.kind != Kind::time && next.kind != Kind::scanned) tell("event", static_cast<int>(next.kind), next.value);
      core_.step(next, kernel_.now);
      judge_.on_phase(core_.phase() == Phase::draining);
    }
  }

  // An exec session, an unrelated process, or someone at `ctl`.
  Micros act_from_outside() {
    if (kernel_.now >= kernel_.forking_ends_at) return never;
    const Verb verb =
        dice_.pick({Verb::status, Verb::status, Verb::status, Verb::retry, Verb::retry, Verb::resume, Verb::exit});
    if (dice_.one_in(2)) {
      self_.is_init() ? kernel_.create(0, dice_.pick({-1, -1, 0}), Origin::exec_session)
                      : kernel_.create(1, dice_.pick({-1, 3}), Origin::unrelated);
    } else if (core_.state().accepts(verb)) {
      verb_ = verb;
      dispatch({.kind = Kind::verb, .value = 42, .verb = verb});
      verb_ = Verb::status;
    }
    return kernel_.now + dice_.up_to(500 * millisecond);
  }

  Micros request_stop() {
    const int declared = has_signal(config_.stop_signals, SIGQUIT) ? SIGQUIT : SIGTERM;
    const int signal = dice_.pick({SIGTERM, SIGTERM, SIGINT, declared, declared});
    judge_.on_request(signal);
    kernel_.begin_stop(core_.command());
    dispatch({Kind::signal, signal});
    return dice_.one_in(5) ? kernel_.now + dice_.up_to(second) : never;
  }

  void end_probe() {
    probe_ends_at_ = never;
    const ProbeResult result{dice_.one_in(3) ? ProbeResult::Kind::met : ProbeResult::Kind::closed};
    dispatch({.kind = Kind::probed, .result = &result});
  }

  void reap() {
    bool any = false;
    for (; const std::optional<Task> task = kernel_.reap(); any = true) {
      judge_.on_reaped(*task);
      dispatch(task->pid == core_.command()
                   ? Event{Kind::ended, task->status}
                   : Event{.kind = Kind::orphan_ended, .value = task->pid, .status = task->status});
    }
    if (any) dispatch({Kind::reaped, kernel_.has_children() ? 1 : 0});
  }

  void signal(Pid target, int signal) override {
    tell("kill", target, signal);
    require(target != 0 && (target != -1 || self_.is_init()), "only PID 1 signals everyone");
    require(target == -1 || target != -self_.group, "podinit does not signal its own group");
    for (Task& task : kernel_.tasks) {
      if (target != -1 && target != task.pid && target != -task.group) continue;
      judge_.on_signal(task, signal);
      if (!task.no_permission) kernel_.deliver(task, signal);
    }
  }

  void launch() override {
    const Task* command = dice_.one_in(30) ? nullptr : kernel_.create(self_.pid, -1, Origin::descendant);
    judge_.on_launch(command);
    answer_ = command != nullptr ? Event{Kind::launched, command->pid} : Event{Kind::launch_failed, 127};
  }

  void scan(Scope scope) override {
    if (core_.phase() == Phase::held) judge_.on_hold();
    const Presence presence = kernel_.presence(core_.command_group(), core_.command() != 0);
    ProcessTable& table = memory_.table();
    table.begin(presence);
    if (!presence.anyone) table.finish(Sight::whole);
    if (presence.anyone && has_proc_) kernel_.scan(table, scope);
    const Micros takes = 1 + (dice_.one_in(3) ? dice_.up_to(dice_.pick({300, 3000})) : 0);
    judge_.on_scan();
    if (narrate_ && std::exchange(last_told_, kernel_.tasks.size()) != kernel_.tasks.size()) tell("scan", takes);
    kernel_.now += takes;
    if (takes > 1) kernel_.run_tasks();  // the world moves on between a scan and its signals
    answer_ = {Kind::scanned};
  }

  bool refresh(Facts& child) override {
    if (!kernel_.refresh(child)) return false;
    judge_.on_read_again(*kernel_.find(child.pid));
    return true;
  }

  void say(Notice notice, std::int64_t signal) override {
    tell("notice", static_cast<int>(notice));
    if (notice == Notice::timed_out) judge_.on_timeout();
    if (notice == Notice::timed_out) kernel_.begin_stop(core_.command());
    if (notice == Notice::gave_up_waiting) judge_.on_unmet_dependency();
    if (notice == Notice::hold_ended && signal == 0) {
      judge_.on_verb(verb_ == Verb::retry, verb_ == Verb::exit ? std::optional(42) : std::nullopt);
    }
  }

  void report(StopNotice notice, const Record& /*process*/, const Verdict& verdict, const Terms& /*terms*/) override {
    if (notice != StopNotice::signalled) return;
    ++tally_[verdict.reason];
    if (narrate_) std::cout << "  since " << words_for(verdict.reason) << '\n';
  }
  void report_time_up(bool /*shows_who*/) override {}
  void report_dependency(std::size_t /*index*/) override {}
  void probe(std::size_t /*index*/) override { probe_ends_at_ = kernel_.now + dice_.up_to(50 * millisecond); }
  void cancel_probe(std::size_t /*index*/) override { probe_ends_at_ = kernel_.now; }
  void read_hold_file() override { require(false, "there is no hold file to read"); }
  void suspend(int /*signal*/) override { require(false, "nothing has suspended the command"); }
  void take_terminal() override {}

  Dice dice_;
  Identity self_;
  bool has_proc_;
  bool narrate_;
  Tally& tally_;
  std::array<char*, 1> command_{};
  Config config_;
  Judge judge_;
  Kernel kernel_;
  alignas(Record) std::array<std::byte, Memory::storage_size(32)> storage_;
  Dependency dependency_;
  Memory memory_;
  Supervisor core_;
  std::optional<Event> answer_;
  Verb verb_ = Verb::status;
  Micros probe_ends_at_ = never;
  std::size_t last_told_ = 0;
};

}  // namespace
}  // namespace sim

int main(int count, char** arguments) {
  const std::uint64_t seeds = count > 1 ? std::strtoull(arguments[1], nullptr, 10) : sim::full_run;
  const std::uint64_t first = count > 2 ? std::strtoull(arguments[2], nullptr, 10) : 0;
  std::vector<podinit::Str> lists(podinit::Config::list_room);
  std::map<std::string, int> broken;
  sim::Tally tally;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    try {
      sim::Simulation(seed, lists, tally, seeds == 1).run();
    } catch (const std::exception& promise) {
      if (++broken[promise.what()] <= 2) {
        std::cout << "seed " << seed << " breaks the invariant that " << promise.what() << '\n';
      }
    }
  }
  for (const auto& [promise, times] : broken) std::cout << times << " seeds: " << promise << '\n';
  if (seeds >= sim::full_run && !sim::has_every_reason(tally)) return 1;
  if (broken.empty()) std::cout << seeds << " seeds keep every invariant\n";
  return broken.empty() ? 0 : 1;
}
