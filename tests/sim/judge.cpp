#include "sim/judge.h"

#include <algorithm>
#include <stdexcept>

namespace sim {
namespace {

constexpr Micros poll = 55 * millisecond;  // the longest time between two scans, and a late wake-up
constexpr Micros gap = 65 * millisecond;   // the longest from fork to exec
constexpr Micros linger = 100 * millisecond;

bool cannot_be_stopped(const Task& task) { return task.no_permission || task.ignores(SIGTERM); }

}  // namespace

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

Micros Judge::head_start() const {
  if (config_.signal_to == SignalTo::group_all) return 0;
  const Micros limit = config_.grace.value_or(run_.timed_out ? config_.drain : never);
  return config_.head_start.value_or(std::min(5 * second, limit / 2));
}

void Judge::on_launch(const Task* command) {
  require(!requested_, "nothing is launched after a stop request");
  run_ = {};
  histories_.clear();
  if (command != nullptr) {
    run_.command = run_.group = command->pid;
  } else {
    status_ = 127;
    begin_drain();
  }
}

void Judge::begin_drain() {
  run_.drain_at = run_.progress_at = kernel_.now;
  run_.first_drain_at = std::min(run_.first_drain_at, kernel_.now);
  for (const Task& task : kernel_.tasks) of(task).was_there = of(task).was_there || run_.forwarded_at == never;
}

void Judge::on_request(int signal) {
  const Micros now = kernel_.now;
  const bool runs = run_.command != 0 || run_.lingering || run_.paused;
  const bool is_first = !std::exchange(requested_, true) && !run_.timed_out;
  if (config_.grace && run_.killing_at == never) run_.deadline = std::min(run_.deadline, now + *config_.grace);
  if (run_.paused && !run_.timed_out) status_ = 0;
  if (!runs && !status_) status_ = 128 + signal;
  if (!runs && (run_.drain_at == never || run_.retrying)) begin_drain();
  run_.held = run_.retrying = false;
  run_.in_order = is_first && has_proc_ && run_.command != 0;
  run_.progress_at = now;
  for (auto& [id, history] : histories_) history.terms = run_.command != 0 ? 0 : history.terms;
  if (!runs || run_.forwarded_at != never) return;
  run_.patient = true;
  if (is_first) run_.signal = signal;
  run_.forwards_at = now + (is_first && (signal != SIGINT || config_.declares_interrupt) ? config_.stop_delay : 0);
  if (run_.forwards_at == now) note_work();
}

void Judge::on_timeout() {
  run_.timed_out = true;
  run_.signal = SIGTERM;
  run_.deadline = kernel_.now + config_.grace.value_or(config_.drain);
  run_.in_order = has_proc_ && run_.command != 0;
  status_ = 124;
  note_work();
}

void Judge::note_work() {
  run_.forwarded_at = kernel_.now;
  for (const Task& task : kernel_.tasks) {
    History& history = of(task);
    history.was_there = true;
    history.parent = task.parent;
    history.handled = task.handles(SIGTERM) && !task.in_gap;
    for (const Task* above = &task; above != nullptr; above = kernel_.find(above->parent)) {
      history.work = history.work || (run_.group != 0 && above->group == run_.group) ||
                     (run_.paused && above->parent == 0) || (run_.lingering && above->parent == self_.pid);
    }
  }
  if (run_.command == 0) begin_drain();
  run_.paused = run_.lingering = false;
}

void Judge::on_hold() {
  require(!requested_, "a stop request never begins a hold");
  run_.held = true;
  run_.timed_out = run_.in_order = run_.lingering = false;
  run_.deadline = run_.drain_at = run_.first_drain_at = run_.killing_at = never;
}

void Judge::on_verb(bool retry, std::optional<int> status) {
  if (status) status_ = status;
  run_.held = false;
  run_.retrying = retry;
  begin_drain();
}

void Judge::on_unmet_dependency() {
  status_ = 124;
  run_ = {};
  begin_drain();
}

void Judge::on_command_ended(int status) {
  status_ = run_.timed_out ? 124 : status == 3 && config_.is_ok(3) ? 0 : status;
  run_.command = 0;
  run_.forwards_at = run_.killing_at = never;
  run_.in_order = run_.in_order && run_.forwarded_at != never;
  begin_drain();
}

// With `surely`, by the narrowest reading of the man page; otherwise by the widest.
bool Judge::has_no_limit(const Task& task, bool surely) {
  if (!run_.patient || task.origin == Origin::unrelated) return false;
  const bool left = config_.wait_all && status_ == 0 && task.origin == Origin::descendant;
  if (!has_proc_) {
    return surely ? in_group(task) && task.parent == self_.pid : in_group(task) || (config_.wait_all && status_ == 0);
  }
  if (cannot_be_stopped(task)) return false;
  if (!surely) {
    return in_group(task) || left ||
           (!config_.drain_given && (of(task).work || of(task).may_be_work ||
                                     task.born_at + gap + poll >= run_.forwarded_at || run_.forwarded_at == never));
  }
  return of(task).work && of(task).handled && !is_fed(task, false) && (in_group(task) || !config_.drain_given);
}

bool Judge::is_fed(const Task& reader, bool surely) {
  return reader.input != 0 && std::ranges::any_of(kernel_.tasks, [&](const Task& writer) {
           if (writer.zombie || writer.output != reader.input || writer.id == reader.id) return false;
           if (!surely) return true;
           for (const Task* above = &writer; above != nullptr; above = kernel_.find(above->parent)) {
             if (above->input == reader.input) return false;  // it would wait for its own parent
           }
           return reader.output == 0 && of(writer).work && !cannot_be_stopped(writer) && kernel_.is_alive(writer);
         });
}

void Judge::check_not_early(const Task& task, int signal) {
  const Micros now = kernel_.now;
  require(now >= run_.forwards_at || run_.forwards_at == never, "--stop-delay holds a request back");
  if (!run_.in_order || task.pid == run_.command || (head_start() == 0 && config_.signal_to != SignalTo::child)) return;
  if (of(task).work && signal != SIGHUP && of(task).fed_at != 0) {
    require(now + poll >= of(task).fed_at + linger, "a log filter outlives its writers");
  }
  const Task* parent = kernel_.find(task.parent);
  if (task.is_flush && of(task).first_at == never && task.parent == self_.pid && in_group(task)) {
    require(now >= run_.forwarded_at + config_.drain, "the work of stopping gets --drain before its signal");
  }
  if (parent == nullptr || !of(task).work || !of(*parent).work || !of(*parent).handled || parent->no_permission) return;
  const bool with_script =
      parent->is_script && !of(task).handled && !task.background && config_.signal_to != SignalTo::child;
  if (with_script || task.input != 0 || parent->ignores(run_.signal) || parent->manner == Manner::saves_once) return;
  const bool by_mode =
      config_.signal_to == SignalTo::child || (config_.signal_to == SignalTo::automatic && !parent->is_script);
  require(task.manner == Manner::interactive || (!by_mode && in_group(task)),
          "a parent that handles the signal stops its own children");
  const Micros end = after(run_.forwarded_at, head_start());
  require(now >= end || end >= run_.deadline, "a parent gets its head start");
}

void Judge::check_not_late(const Task& task) {
  History& history = of(task);
  const Micros now = kernel_.now;
  if (task.suspended) history.suspended_at = now;
  if (task.parent == self_.pid) history.orphaned_at = std::min(history.orphaned_at, now);
  const bool fed = run_.forwarded_at != never && history.work && is_fed(task, true);
  history.fed_since = fed ? std::min(history.fed_since, now) : never;
  if (fed && history.fed_since <= scanned_at_) history.fed_at = now;
  if (!run_.in_order || !history.work || run_.deadline <= now || run_.killing_at != never || task.no_permission ||
      history.unaimed) {
    return;
  }
  const auto is_past = [&](Micros due) { return now > after(std::max(due, run_.forwarded_at), gap + 2 * poll); };
  require(!task.suspended || !is_past(0), "a suspended process is resumed");
  const bool shelters = task.has_terminal && task.group == task.session;
  if (task.input != 0 || task.stopping || shelters) return;
  const Micros head_start_ends = after(run_.forwarded_at, head_start());
  if (history.first_at == never) {
    require(!is_past(history.orphaned_at), "the command, and an orphan, get the signal at once");
    require(!is_past(head_start_ends) || !in_group(task) || !config_.signals_groups(),
            "the whole group has the signal when the head start ends");
  } else if (task.ignores(run_.signal)) {
    require(history.term_at != never || !is_past(std::max(head_start_ends, history.first_at)) ||
                task.manner == Manner::interactive,
            "whoever ignores the stop signal gets SIGTERM");
  } else {
    require(!is_past(history.first_at), "no signal is swallowed");
  }
}

void Judge::check_kill(const Task& task) {
  const Micros now = kernel_.now;
  run_.killing_at = std::min(run_.killing_at, now);
  if (task.pid == run_.command && task.no_permission) on_command_ended(128 + SIGKILL);
  if (task.born_at >= scanned_at_ || now > run_.killing_at || task.no_permission) return;
  if (run_.deadline != never) return require(now >= run_.deadline, "nobody is killed before the deadline");
  require(run_.drain_at != never, "nobody is killed while the command runs");
  require(!has_no_limit(task, true), "the work has no limit after a request");
  const History& history = of(task);
  if (!has_proc_ || !history.was_there || task.born_at + 2 * start_time_step >= began_at()) return;
  if (history.first_at != never) return require(now >= history.first_at + config_.drain, "everyone gets --drain");
  const bool is_anothers = history.orphaned_at >= scanned_at_ && task.parent != 0;
  require(is_anothers || task.stopping || task.input != 0 || config_.drain == 0,
          "everyone gets a warning, or has a parent that did");
}

void Judge::on_scan() {
  scanned_at_ = kernel_.now;
  for (const Task& task : kernel_.tasks) of(task).was_in_gap = task.in_gap;
  if (run_.forwarded_at == never || kernel_.now > run_.forwarded_at + poll) return;
  for (const Task& task : kernel_.tasks) {
    for (const Task* above = &task; above != nullptr; above = kernel_.find(above->parent)) {
      if (above->parent == self_.pid && of(*above).parent != self_.pid) of(task).may_be_work = true;
    }
  }
}

void Judge::on_signal(const Task& task, int signal, bool to_many) {
  const Micros now = kernel_.now;
  require(task.origin != Origin::unrelated, "no unrelated process is signalled");
  require(task.origin != Origin::exec_session || !(run_.retrying || run_.held) || of(task).work,
          "a hold and a retry spare whoever is debugging");
  if (!kernel_.is_alive(task)) return;
  History& history = of(task);
  if (signal == SIGKILL) return check_kill(task);
  if (signal == SIGCONT) {
    return require(!has_proc_ || task.suspended || history.suspended_at + poll >= scanned_at_,
                   "SIGCONT goes only to a suspended process");
  }
  if (signal == SIGHUP) require(task.manner == Manner::interactive, "only an interactive shell is hung up");
  if (run_.forwards_at <= now && run_.forwarded_at == never) note_work();
  check_not_early(task, signal);
  if (history.was_in_gap && !task.in_gap) run_.in_order = false;  // no scan could have shown what this one does
  // One signal to a group cannot be aimed. It is lost on a child before its exec, and unseen in one born since the
  // scan.
  if (task.no_permission || (to_many && has_proc_ && (history.was_in_gap || task.born_at > scanned_at_))) {
    history.unaimed = to_many;
    return;
  }
  if (signal == SIGTERM) require(++history.terms == 1, "nobody gets a second SIGTERM for one request");
  if (run_.in_order && task.manner == Manner::saves_once && task.stopping && history.handled && !to_many) {
    require(history.stopping_at >= scanned_at_, "a handler that has gone is no reason for another signal");
  }
  history.first_at = std::min(history.first_at, now);
  const bool is_final = signal == SIGTERM || signal == SIGHUP;
  const bool is_news = signal == SIGHUP ? !std::exchange(history.hung_up, true) : history.term_at == never;
  if (is_news && task.born_at <= after(run_.drain_at, config_.drain + linger)) run_.progress_at = now;
  if (is_final) history.term_at = std::min(history.term_at, now);
}

void Judge::on_hang_up(const Task& victim, const Task& whose_end) {
  const History& cause = of(whose_end);
  const bool by_podinit =
      cause.first_at != never && whose_end.status > 128 + SIGHUP && cause.first_at + 1000 >= whose_end.ends_at;
  const bool hung_up = cause.hung_up && whose_end.status == 128 + SIGHUP;
  if (!has_proc_ || !(by_podinit || hung_up) || !of(victim).was_there || victim.no_permission) return;
  if (of(victim).work != cause.work || victim.born_at + gap + poll >= began_at()) return;
  if (victim.suspended) return require(run_.retrying, "a suspended job is resumed before its parent ends");
  if (!victim.handles(SIGTERM) && !victim.stopping) return;
  bool is_below = false;
  for (const Task* above = &victim; above != nullptr; above = kernel_.find(above->parent)) {
    is_below = is_below || above->id == whose_end.id;
  }
  require(!is_below || (!has_no_limit(victim, true) && kernel_.now >= began_at() + config_.drain),
          "a shell's jobs get time to save before SIGHUP");
}

// Each generation of a tree has --drain from its own signal, and later arrivals add as much again.
void Judge::check_bound() {
  const Micros now = kernel_.now;
  const Micros slack = 2 * poll + linger + gap;
  const bool can_be_killed = has_proc_ && std::ranges::none_of(kernel_.tasks, &Task::no_permission);
  require(now < after(run_.deadline, poll + (can_be_killed ? 0 : 2 * second)), "a stop with a deadline ends by it");
  if (run_.drain_at == never || run_.deadline != never || run_.lingering || run_.paused || run_.command != 0) return;
  for (const Task& task : kernel_.tasks) {
    if (has_no_limit(task, false)) run_.progress_at = now;
    run_.has_newcomers = run_.has_newcomers || task.born_at + start_time_step >= began_at();
  }
  Micros from = std::max(run_.progress_at, run_.drain_at + config_.drain);
  if (run_.forwarded_at != never && head_start() != never) from = std::max(from, run_.forwarded_at + head_start());
  const Micros bound = from + (run_.has_newcomers ? 2 : 1) * config_.drain + slack + (has_proc_ ? 0 : 2 * second);
  require(now < bound, "a drain takes no longer than the man page says");
}

void Judge::on_reaped() {
  if (!run_.lingering || kernel_.has_children()) return;
  run_.lingering = false;
  run_.forwards_at = never;
  begin_drain();
}

void Judge::on_turn() {
  if (run_.forwards_at <= kernel_.now && run_.forwarded_at == never) note_work();
  if (std::ranges::count(kernel_.tasks, run_.group, &Task::group) == 0) run_.group = 0;
  for (const Task& task : kernel_.tasks) {
    if (task.stopping) of(task).stopping_at = std::min(of(task).stopping_at, kernel_.now);
    if (kernel_.is_alive(task)) check_not_late(task);
  }
  check_bound();
}

void Judge::on_exit(std::optional<int> status) const {
  require(status == status_, "the exit status is right");
  for (const Task& task : kernel_.tasks) {
    const bool left = kernel_.is_alive(task) && task.origin != Origin::unrelated && !task.no_permission;
    require(!left || !has_proc_ || task.born_at >= scanned_at_, "nobody is left behind unnamed");
  }
}

}  // namespace sim
