// usage: sim [COUNT [FIRST_SEED]]
// Runs the real core against the model kernel, one random container a seed, and checks the promises of a stop.
// With a COUNT of 1 it tells the story of that seed.
#include <algorithm>
#include <iostream>
#include <stdexcept>

#include "run/supervisor.h"
#include "sim/kernel.h"

namespace sim {
namespace {

using Kind = Event::Kind;

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

Config random_config(Dice& dice, std::span<Str> lists, char** command) {
  Config config;
  config.use_storage(lists);
  config.pause = dice.one_in(15);
  config.command = config.pause ? nullptr : command;
  config.signal_to =
      dice.pick({SignalTo::group, SignalTo::group, SignalTo::group_all, SignalTo::child, SignalTo::automatic});
  config.drain = dice.pick({Micros{0}, 150 * millisecond, 400 * millisecond});
  if (dice.one_in(4)) config.grace = dice.up_to(second);
  if (dice.one_in(6)) config.stop_delay = dice.up_to(500 * millisecond);
  if (dice.one_in(6)) config.timeout = dice.up_to(second);
  config.wait_all = dice.one_in(6);
  if (dice.one_in(3)) config.holds = static_cast<HoldSet>(dice.below(8));
  config.hold_timeout = dice.up_to(2 * second);
  if (dice.one_in(4)) config.ok_statuses[0] = 1 << 3;
  if (dice.one_in(8)) config.targets.push("/file");
  if (dice.one_in(2)) config.wait_timeout = dice.up_to(300 * millisecond);
  return config;
}

class Simulation final : Actions {
 public:
  Simulation(std::uint64_t seed, std::span<Str> lists, bool narrate)
      : dice_(seed),
        self_(dice_.pick<Identity>({{1, 0}, {1, 1}, {1, 1}, {4, 3}})),
        has_proc_(!dice_.one_in(8)),
        narrate_(narrate),
        config_(random_config(dice_, lists, command_.data())),
        kernel_(dice_, self_),
        table_(self_),
        core_(config_, table_, *this) {
    table_.use_storage(processes_, groups_);
    core_.use_storage(std::span(&dependency_, config_.targets.size()));
  }

  void run() {
    kernel_.forking_ends_at = kernel_.now + 4 * second;
    Micros request_at = kernel_.now + dice_.up_to(3 * second);
    Micros outsider_at = kernel_.now + dice_.up_to(100 * millisecond);
    dispatch({Kind::start});
    for (int turn = 0; core_.phase() != Phase::done; ++turn) {
      const Micros next =
          std::min({core_.deadline(), kernel_.next_activity(), request_at, outsider_at, probe_ends_at_});
      require(next != never && turn < 20000, "no state is stuck");
      kernel_.now = std::max(kernel_.now, next) + dice_.up_to(200);  // podinit wakes a little late, so events merge
      kernel_.run_tasks();
      if (std::ranges::count(kernel_.tasks, command_group_, &Task::group) == 0) command_group_ = -1;
      if (kernel_.now >= outsider_at) outsider_at = act_from_outside();
      if (kernel_.now >= request_at) request_at = request_stop();
      if (kernel_.now >= probe_ends_at_) end_probe();
      reap();
      if (kernel_.now >= core_.deadline()) dispatch({Kind::time});
      check_bounds();
    }
    check_end();
  }

 private:
  void tell_story(const char* what, std::int64_t a = 0, std::int64_t b = 0) const {
    if (!narrate_) return;
    std::cout << kernel_.now << ' ' << what << ' ' << a << ' ' << b << "   phase " << static_cast<int>(core_.phase());
    for (const Task& t : kernel_.tasks) {
      std::cout << "  " << t.pid << '<' << t.parent << 'g' << t.group << 'm' << static_cast<int>(t.manner)
                << (t.zombie ? "Z" : "");
    }
    std::cout << '\n';
  }

  void dispatch(Event event) {
    for (answer_ = event; answer_ && core_.phase() != Phase::done;) {
      const Event next = *answer_;
      answer_.reset();
      tell_story("event", static_cast<int>(next.kind), next.value);
      core_.step(next, kernel_.now);
      if (core_.phase() != Phase::draining) drain_began_at_ = never;
      if (core_.phase() == Phase::draining) drain_began_at_ = std::min(drain_began_at_, kernel_.now);
    }
  }

  // An exec session, a unrelated, or someone at `ctl`.
  Micros act_from_outside() {
    if (kernel_.now >= kernel_.forking_ends_at) return never;
    const Verb verb = dice_.pick({Verb::status, Verb::retry, Verb::retry, Verb::resume, Verb::exit});
    if (dice_.one_in(2)) {
      self_.is_init() ? kernel_.create(0, dice_.pick({-1, -1, 0}), Origin::exec_session)
                      : kernel_.create(1, dice_.pick({-1, 3}), Origin::unrelated);
    } else if (core_.accepts(verb)) {
      if (verb == Verb::exit) status_ = 42;
      if (verb == Verb::status) kernel_.scan(table_, core_.command_group(), has_proc_);
      dispatch({.kind = Kind::verb, .value = 42, .verb = verb});
    }
    return kernel_.now + dice_.up_to(500 * millisecond);
  }

  Micros request_stop() {
    const Phase phase = core_.phase();
    if (phase == Phase::running || phase == Phase::lingering) patient_ = true;
    if (phase == Phase::paused) status_ = 0;
    if (!status_ && phase != Phase::running) status_ = 128 + SIGTERM;
    if (core_.is_retrying()) drain_began_at_ = kernel_.now;
    if (config_.grace) deadline_ = std::min(deadline_, kernel_.now + *config_.grace);
    killing_before_request_ = killing_before_request_ || (killing_since_ != never && !requested_);
    requested_ = true;
    dispatch({Kind::signal, SIGTERM});
    require(core_.phase() != Phase::held && core_.phase() != Phase::waiting,
            "a stop request ends a hold or a wait at once");
    return dice_.one_in(4) ? kernel_.now + dice_.up_to(second) : never;
  }

  void end_probe() {
    probe_ends_at_ = never;
    dispatch({.kind = Kind::probed, .result = {dice_.one_in(3) ? ProbeResult::Kind::met : ProbeResult::Kind::closed}});
  }

  void reap() {
    bool any = false;
    for (; const std::optional<Task> task = kernel_.reap(); any = true) {
      if (task->pid != core_.command()) continue;
      note_command_status(task->status);
      dispatch({Kind::ended, task->status});
    }
    if (any) dispatch({Kind::reaped, kernel_.has_children() ? 1 : 0});
  }

  void note_command_status(int status) {
    status_ = status == 3 && config_.is_ok(3) ? 0 : status;
    if (timed_out_) status_ = 124;
  }

  // The command's group, after a request. Only what is deaf has a limit there.
  [[nodiscard]] bool has_no_limit(const Task& task) const {
    const bool heir = config_.wait_all && status_ == 0 && task.origin == Origin::descendant;
    return patient_ && !task.zombie &&
           (task.pid == core_.command() || ((task.group == command_group_ || heir) && (!task.deaf() || !has_proc_)));
  }

  void check_bounds() {
    const Micros slack = 2 * kill_wait + 10 * millisecond;
    require(core_.phase() == Phase::done || kernel_.now < after(deadline_, slack), "a stop with a deadline ends by it");
    if (std::ranges::any_of(kernel_.tasks, [&](const Task& task) { return has_no_limit(task); })) {
      unlimited_at_ = kernel_.now;
    }
    if (drain_began_at_ == never || deadline_ != never) return;
    // Each generation of a tree may take its turn, and the model's trees are shallow.
    const Micros bound =
        std::max(drain_began_at_, unlimited_at_) + 8 * config_.drain + 200 * millisecond + (has_proc_ ? 0 : kill_wait);
    require(kernel_.now < bound, "a drain is bounded");
  }

  void check_end() const {
    require(core_.exit_status() == status_, "the exit status is right");
    for (const Task& task : kernel_.tasks) {
      const bool left =
          !task.zombie && task.ends_at > kernel_.now && task.origin != Origin::unrelated && !task.no_permission;
      require(!left || !has_proc_, "nobody is left behind unnamed");
    }
  }

  void check_kill(const Task& task) const {
    if (task.zombie || task.ends_at <= kernel_.now || task.born_at > killing_since_) return;
    // A request that comes when the killing has begun does not call it off.
    if (deadline_ != never) {
      return require(kernel_.now >= deadline_ || killing_before_request_, "nobody is killed before the deadline");
    }
    if (!has_proc_) return require(kernel_.now >= drain_began_at_ + config_.drain, "nobody is killed before --drain");
    require(!has_no_limit(task), "the command's group has no limit after a request");
    if (task.born_at + start_time_step >= std::min(drain_began_at_, first_signal_at_) || task.no_permission) {
      return;  // a newcomer's time is capped
    }
    const bool has_parent = task.parent != 0 && task.parent != self_.pid;
    require(task.told_at != never ? kernel_.now >= task.told_at + config_.drain : has_parent,
            "everyone is told, and gets --drain");
  }

  void check_hang_up(const Task& shell) const {
    require(shell.manner == Task::Manner::interactive, "only an interactive shell is hung up");
    for (const Task& job : kernel_.tasks) {
      const bool was_there = job.born_at + start_time_step < first_signal_at_;
      if (job.parent != shell.pid || !job.saves() || !was_there || job.no_permission || job.zombie) continue;
      require(job.told_at != never && kernel_.now >= job.told_at + config_.drain, "a shell's jobs get time to save");
    }
  }

  void signal(Pid target, int signal) override {
    tell_story("kill", target, signal);
    require(target != 0 && (target != -1 || self_.is_init()), "only PID 1 signals everyone");
    require(target == -1 || target != -self_.group, "podinit does not signal its own group");
    first_signal_at_ = std::min(first_signal_at_, kernel_.now);
    bool found = false;
    for (Task& task : kernel_.tasks) {
      if (target != -1 && target != task.pid && target != -task.group) continue;
      found = true;
      require(task.origin != Origin::unrelated, "no unrelated is signalled");
      require(task.origin != Origin::exec_session || !core_.is_retrying(), "a retry spares whoever is debugging");
      if (signal == SIGHUP) check_hang_up(task);
      if (signal == SIGKILL) check_kill(task);
      if (signal == SIGKILL) killing_since_ = std::min(killing_since_, kernel_.now);
      if (signal == SIGKILL && task.pid == core_.command() && task.no_permission) note_command_status(128 + SIGKILL);
      if (signal == SIGTERM && !task.zombie && !task.no_permission && task.ends_at > kernel_.now) {
        require(task.told_at == never || core_.command() != 0, "nobody is told twice");
        task.told_at = std::min(task.told_at, kernel_.now);
      }
      kernel_.deliver(task, signal);
    }
    require(found, "no reaped pid is signalled");
  }

  void launch() override {
    require(!requested_, "nothing is launched after a stop request");
    killing_since_ = never;
    const Task* command = dice_.one_in(20) ? nullptr : kernel_.create(self_.pid, -1, Origin::descendant);
    if (command == nullptr) status_ = 127;
    command_group_ = command != nullptr ? command->pid : -1;
    answer_ = command != nullptr ? Event{Kind::launched, command->pid} : Event{Kind::launch_failed, 127};
  }

  void scan() override {
    kernel_.scan(table_, core_.command_group(), has_proc_);
    answer_ = {Kind::scanned};
  }

  void say(Notice notice, std::int64_t /*value*/, const Process* /*process*/) override {
    if (notice == Notice::timed_out) {
      timed_out_ = patient_ = true;
      status_ = 124;
      deadline_ = kernel_.now + config_.grace.value_or(config_.drain);
    }
    if (notice == Notice::gave_up_waiting) status_ = 124;
    if (notice == Notice::hold_began) {
      require(!requested_, "a stop request never begins a hold");
      timed_out_ = patient_ = false;
      deadline_ = never;
    }
  }

  void probe(std::size_t /*index*/) override { probe_ends_at_ = kernel_.now + dice_.up_to(50 * millisecond); }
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
  Kernel kernel_;
  std::array<Process, 64> processes_;
  std::array<Group, 64> groups_;
  Dependency dependency_;
  ProcessTable table_;
  Supervisor core_;
  std::optional<Event> answer_;

  // What the promises are checked against, worked out apart from the core.
  std::optional<int> status_;
  Pid command_group_ = -1;
  Micros deadline_ = never;
  Micros drain_began_at_ = never;
  Micros first_signal_at_ = never;
  Micros killing_since_ = never;
  Micros unlimited_at_ = 0;
  Micros probe_ends_at_ = never;
  bool requested_ = false;
  bool killing_before_request_ = false;
  bool patient_ = false;
  bool timed_out_ = false;
};

}  // namespace
}  // namespace sim

int main(int count, char** arguments) {
  const std::uint64_t seeds = count > 1 ? std::strtoull(arguments[1], nullptr, 10) : 20000;
  const std::uint64_t first = count > 2 ? std::strtoull(arguments[2], nullptr, 10) : 0;
  std::vector<podinit::Str> lists(podinit::Config::list_room);
  int broken = 0;
  for (std::uint64_t seed = first; seed < first + seeds && broken < 10; ++seed) {
    try {
      sim::Simulation(seed, lists, seeds == 1).run();
    } catch (const std::exception& promise) {
      std::cout << "seed " << seed << " breaks the promise that " << promise.what() << '\n';
      ++broken;
    }
  }
  if (broken == 0) std::cout << seeds << " seeds keep every promise\n";
  return broken == 0 ? 0 : 1;
}
