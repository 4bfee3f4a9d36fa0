// usage: sim [COUNT [FIRST_SEED]]
// Runs the real state machine against the model kernel, one random container a seed, before the judge.
// With a COUNT of 1 it tells the story of that seed.
#include <algorithm>
#include <iostream>

#include "run/supervisor.h"
#include "sim/judge.h"

namespace sim {
namespace {

using Kind = Event::Kind;

Config random_config(Dice& dice, std::span<Str> lists, char** command) {
  Config config;
  config.use_storage(lists);
  config.pause = dice.one_in(12);
  config.command = config.pause ? nullptr : command;
  config.signal_to = dice.pick(
      {SignalTo::group, SignalTo::group, SignalTo::group, SignalTo::group_all, SignalTo::child, SignalTo::automatic});
  config.drain = dice.pick({Micros{0}, 300 * millisecond, second, second});
  config.drain_given = dice.one_in(2);
  if (!dice.one_in(4)) config.head_start = dice.pick({Micros{0}, 400 * millisecond, 400 * millisecond, never});
  if (dice.one_in(4)) config.stop_signals |= signal_bit(SIGQUIT);
  config.declares_interrupt = dice.one_in(4);
  if (dice.one_in(5)) config.grace = dice.up_to(2 * second);
  if (dice.one_in(6)) config.stop_delay = dice.up_to(500 * millisecond);
  if (dice.one_in(8)) config.timeout = dice.up_to(second);
  config.wait_all = dice.one_in(8);
  if (dice.one_in(4)) config.holds = static_cast<HoldSet>(dice.below(8));
  config.hold_timeout = dice.up_to(2 * second);
  if (dice.one_in(4)) config.ok_statuses[0] = 1 << 3;
  if (dice.one_in(10) && !config.pause) config.targets.push("/file");
  if (dice.one_in(2)) config.wait_timeout = dice.up_to(300 * millisecond);
  return config;
}

class Simulation final : Actions {
 public:
  Simulation(std::uint64_t seed, std::span<Str> lists, bool narrate)
      : dice_(seed),
        self_(dice_.pick<Identity>({{1, 0}, {1, 1}, {1, 1}, {4, 3}})),
        has_proc_(!dice_.one_in(10)),
        narrate_(narrate),
        config_(random_config(dice_, lists, command_.data())),
        judge_(config_, kernel_, self_, has_proc_),
        kernel_(dice_, self_, judge_),
        table_(self_),
        core_(config_, table_, *this) {
    table_.use_storage(storage_);
    if (dice_.one_in(4)) table_.most_for_frequent_scans = 0;
    core_.use_storage(std::span(&dependency_, config_.targets.size()));
  }

  void run() {
    kernel_.forking_ends_at = kernel_.now + 4 * second;
    Micros request_at = kernel_.now + dice_.up_to(dice_.pick({50 * millisecond, second, 3 * second}));
    Micros outsider_at = kernel_.now + dice_.up_to(100 * millisecond);
    tell_options();
    if (config_.pause) judge_.on_pause();
    dispatch({Kind::start});
    for (int turn = 0; !has_exited(); ++turn) {
      const Micros next =
          std::min({core_.deadline(), kernel_.next_activity(), request_at, outsider_at, probe_ends_at_});
      require(next != never && turn < 20000, "no state is stuck");
      kernel_.now = std::max(kernel_.now, next) + 1 + dice_.up_to(200);  // podinit wakes a little late, so events merge
      kernel_.run_tasks();
      if (kernel_.now >= outsider_at) outsider_at = act_from_outside();
      if (kernel_.now >= request_at) request_at = request_stop();
      if (kernel_.now >= probe_ends_at_) end_probe();
      judge_.on_turn();
      reap();
      if (kernel_.now >= core_.deadline()) dispatch({Kind::time});
    }
    judge_.on_exit(core_.exit_status());
  }

 private:
  [[nodiscard]] bool has_exited() const { return core_.phase() == Phase::done; }

  void tell_options() const {
    if (!narrate_) return;
    std::cout << "pid " << self_.pid << " proc " << has_proc_ << " mode " << static_cast<int>(config_.signal_to)
              << " head " << config_.head_start.value_or(-1) << " drain " << config_.drain << " given "
              << config_.drain_given << " grace " << config_.grace.value_or(-1) << " delay " << config_.stop_delay
              << " pause " << config_.pause << " wait-all " << config_.wait_all << " holds " << config_.holds
              << " large " << (table_.most_for_frequent_scans == 0) << '\n';
  }

  // Each task is PID<PARENT gGROUP mMANNER, and then: Script, Background, Terminal, No permission, Flush, in the Gap,
  // suspended (Z), stopping (!), zombie (X), and its pipes.
  void tell(const char* what, std::int64_t a = 0, std::int64_t b = 0) const {
    if (!narrate_) return;
    std::cout << kernel_.now - 100 * second << ' ' << what << ' ' << a << ' ' << b << " |";
    for (const Task& t : kernel_.tasks) {
      std::cout << ' ' << t.pid << '<' << t.parent << 'g' << t.group << 'm' << static_cast<int>(t.manner);
      const char* letter = "SBTNFGZ!X";
      for (const bool flag : {t.is_script, t.background, t.has_terminal, t.no_permission, t.is_flush, t.in_gap,
                              t.suspended, t.stopping, t.zombie}) {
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
    }
  }

  // An exec session, an unrelated process, or someone at `ctl`.
  Micros act_from_outside() {
    if (kernel_.now >= kernel_.forking_ends_at) return never;
    const Verb verb = dice_.pick({Verb::status, Verb::retry, Verb::retry, Verb::resume, Verb::exit});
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
      if (task->pid == core_.command()) judge_.on_command_ended(task->status);
      dispatch(task->pid == core_.command() ? Event{Kind::ended, task->status} : Event{Kind::orphan_ended, task->pid});
    }
    if (any) judge_.on_reaped();
    if (any) dispatch({Kind::reaped, kernel_.has_children() ? 1 : 0});
  }

  void signal(Pid target, int signal) override {
    tell("kill", target, signal);
    require(target != 0 && (target != -1 || self_.is_init()), "only PID 1 signals everyone");
    require(target == -1 || target != -self_.group, "podinit does not signal its own group");
    for (Task& task : kernel_.tasks) {
      if (target != -1 && target != task.pid && target != -task.group) continue;
      judge_.on_signal(task, signal, target < 0);
      if (!task.no_permission) kernel_.deliver(task, signal);
    }
  }

  void launch() override {
    const Task* command = dice_.one_in(30) ? nullptr : kernel_.create(self_.pid, -1, Origin::descendant);
    judge_.on_launch(command);
    answer_ = command != nullptr ? Event{Kind::launched, command->pid} : Event{Kind::launch_failed, 127};
  }

  void scan(Scope scope) override {
    judge_.on_scan();
    kernel_.scan(table_, core_.command_group(), core_.command() != 0, has_proc_, scope);
    if (dice_.one_in(3)) {  // the world moves on between a scan and its signals
      kernel_.now += dice_.up_to(dice_.pick({300, 3000}));
      kernel_.run_tasks();
    }
    answer_ = {Kind::scanned};
  }

  bool refresh(Process& process) override { return kernel_.refresh(process); }

  void say(Notice notice, std::int64_t signal) override {
    tell("notice", static_cast<int>(notice));
    if (notice == Notice::timed_out) judge_.on_timeout();
    if (notice == Notice::gave_up_waiting) judge_.on_unmet_dependency();
    if (notice == Notice::lingering) judge_.on_lingering();
    if (notice == Notice::hold_began) judge_.on_hold();
    if (notice == Notice::hold_ended && signal == 0) {
      judge_.on_verb(verb_ == Verb::retry, verb_ == Verb::exit ? std::optional(42) : std::nullopt);
    }
  }

  void report(StopNotice /*notice*/, std::int64_t /*value*/, const Process* /*process*/) override {}
  void report_dependency(std::size_t /*index*/) override {}
  void probe(std::size_t /*index*/) override {
    judge_.on_waiting();
    probe_ends_at_ = kernel_.now + dice_.up_to(50 * millisecond);
  }
  void cancel_probe(std::size_t /*index*/) override { probe_ends_at_ = kernel_.now; }
  void read_hold_file() override { require(false, "there is no hold file to read"); }
  void suspend(int /*signal*/) override { require(false, "nothing has suspended the command"); }
  void take_terminal() override {}

  Dice dice_;
  Identity self_;
  bool has_proc_;
  bool narrate_;
  std::array<char*, 1> command_{};
  Config config_;
  Judge judge_;
  Kernel kernel_;
  alignas(Process) std::array<std::byte, ProcessTable::storage_size(32)> storage_;
  Dependency dependency_;
  ProcessTable table_;
  Supervisor core_;
  std::optional<Event> answer_;
  Verb verb_ = Verb::status;
  Micros probe_ends_at_ = never;
};

}  // namespace
}  // namespace sim

int main(int count, char** arguments) {
  const std::uint64_t seeds = count > 1 ? std::strtoull(arguments[1], nullptr, 10) : 20000;
  const std::uint64_t first = count > 2 ? std::strtoull(arguments[2], nullptr, 10) : 0;
  std::vector<podinit::Str> lists(podinit::Config::list_room);
  std::map<std::string, int> broken;
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) {
    try {
      sim::Simulation(seed, lists, seeds == 1).run();
    } catch (const std::exception& promise) {
      if (++broken[promise.what()] <= 2) {
        std::cout << "seed " << seed << " breaks the promise that " << promise.what() << '\n';
      }
    }
  }
  for (const auto& [promise, times] : broken) std::cout << times << " seeds: " << promise << '\n';
  if (broken.empty()) std::cout << seeds << " seeds keep every promise\n";
  return broken.empty() ? 0 : 1;
}
