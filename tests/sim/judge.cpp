// The course of a run, and the promises that hold for every signal.
#include "sim/judge.h"

#include <algorithm>
#include <stdexcept>

namespace sim {

void require(bool holds, const char* promise, const char* fault) {
  if (!holds) throw std::logic_error(std::string(promise) + fault);
}

void Judge::on_waiting() {
  run_ = {};
  present_.clear();
  seen_.clear();
}

void Judge::on_launch(const Task* command) {
  require(!requested_, "nothing is launched after a stop request");
  on_waiting();
  if (command != nullptr) {
    run_.command = run_.group = command->pid;
  } else {
    status_ = 127;
    begin_drain();
  }
}

void Judge::begin_stop(Stop stop, int signal, Micros at) {
  run_.stop = stop;
  run_.work = {signal, at};
  run_.patient = requested_ && (stop != Stop::of_group || run_.forwards_at != never);
  run_.forwards_at = never;
  run_.lingering = run_.paused = false;
  run_.next_scan_by = kernel_.now;
}

void Judge::begin_drain() {
  run_.ended_at = kernel_.now;
  if (run_.stop != Stop::none) return;
  begin_stop(run_.lingering ? Stop::of_what_is_left : Stop::of_group, SIGTERM, kernel_.now + std::min(tenth, config_.drain));
}

void Judge::forward(int signal) {
  if (run_.command != 0) run_.owed |= signal_bit(signal);
  if (run_.stop == Stop::none) {
    if (run_.command != 0) return begin_stop(Stop::of_command, signal, kernel_.now);
    begin_stop(run_.paused ? Stop::of_sessions : Stop::of_what_is_left, run_.paused ? SIGTERM : signal, kernel_.now);
    return begin_drain();
  }
  run_.next_scan_by = kernel_.now;
  if (signal != SIGTERM) return;
  run_.work.signal = SIGTERM;
  for (auto& [id, one] : seen_) one.goes_again = one.signalled_at != never && !one.had_term && !one.hung_up;
}

void Judge::release_if_due() {
  if (run_.forwards_at != never && kernel_.now >= std::min(run_.forwards_at, run_.deadline)) forward(run_.held_back);
}

void Judge::on_request(int signal) {
  const bool runs = run_.command != 0 || run_.lingering || run_.paused;
  const bool is_first = !std::exchange(requested_, true) && !run_.timed_out;
  if (config_.grace) run_.deadline = std::min(run_.deadline, kernel_.now + *config_.grace);
  if (run_.paused && !run_.timed_out) status_ = 0;
  if (!runs && !status_) status_ = 128 + signal;
  if (!runs && (run_.stop == Stop::none || run_.retrying)) begin_drain();
  run_.held = run_.retrying = false;
  if (runs && is_first && config_.stop_delay > 0 && (signal != SIGINT || config_.declares_interrupt)) {
    run_.held_back = signal;
    run_.forwards_at = kernel_.now + config_.stop_delay;
    return;
  }
  if (run_.forwards_at != never) {
    forward(run_.held_back);
    if (run_.command == 0) return;
  }
  forward(signal);
}

void Judge::on_timeout() {
  run_.timed_out = true;
  run_.deadline = kernel_.now + config_.grace.value_or(config_.drain);
  status_ = 124;
  run_.lingering ? begin_drain() : forward(SIGTERM);
}

void Judge::on_lingering() {
  run_.lingering = true;
  run_.stop = Stop::none;
  run_.ended_at = run_.next_scan_by = never;
}

void Judge::on_hold() {
  require(!requested_, "a stop request never begins a hold");
  run_.held = true;
  run_.timed_out = run_.lingering = false;
  run_.deadline = run_.ended_at = run_.killing_at = run_.next_scan_by = never;
  if (run_.stop != Stop::of_command) run_.stop = Stop::none;
}

void Judge::on_verb(bool retry, std::optional<int> status) {
  if (status) status_ = status;
  run_.held = false;
  run_.retrying = retry;
  begin_drain();
}

void Judge::on_unmet_dependency() {
  status_ = 124;
  on_waiting();
  begin_drain();
}

void Judge::on_command_ended(int status) {
  status_ = status == 3 && config_.is_ok(3) ? 0 : status;
  if (run_.timed_out) status_ = 124;
  run_.command = 0;
  run_.owed = 0;
  begin_drain();
}

void Judge::on_reaped(const Task& task) {
  if (task.pid == run_.command) on_command_ended(task.status);
  const auto known = seen_.find(task.id);
  if (known == seen_.end() || known->second.gone || run_.stop == Stop::none || run_.held) return;
  run_.next_scan_by = std::min(run_.next_scan_by, std::max(kernel_.now, scanned_at_ + scan_took_));
}

void Judge::on_all_reaped() {
  if (run_.lingering && !kernel_.has_children()) begin_drain();
}

void Judge::on_call(Pid target, int signal) {
  require(run_.forwards_at == never, "--stop-delay holds a request back");
  if (signal == SIGKILL) return check_kill();
  if (signal != SIGCONT) run_.last_signal_at = kernel_.now;
  if (!has_proc_ || signal == SIGCONT) return;
  require(target > 0 || (target == -run_.group && is_at_once()), "parents go first unless the user says otherwise");
}

void Judge::note_signal(Seen& one, int signal) {
  if (signal == SIGHUP) one.hung_up = true;
  if (signal == SIGTERM) one.had_term = true;
  if (!one.has_had_it()) {
    one.signalled_at = kernel_.now;
    one.when_signalled = one;
    one.goes_again = false;
    for (const Seen* child : present_) {
      if (child->parent == one.pid && child->foreground) one.stuck_behind = child->id;
    }
  }
  Side& side = one.work ? run_.work : run_.bystanders;
  if (one.handles(signal) || one.ignores(signal) || one.no_permission) side.outlived_at = std::min(side.outlived_at, kernel_.now);
}

void Judge::on_signal(const Task& task, int signal, bool to_many) {
  require(task.origin != Origin::unrelated, "no unrelated process is signalled");
  if (signal == SIGKILL && task.pid == run_.command && task.no_permission) on_command_ended(128 + SIGKILL);
  Seen& one = seen_[task.id];
  require(task.origin != Origin::exec_session || !(run_.retrying || run_.held) || one.work,
          "a hold and a retry spare whoever is debugging");
  if (signal == SIGKILL) return;
  if (signal == SIGCONT) {
    return require(!has_proc_ || std::exchange(one.suspended, false), "SIGCONT goes only to a suspended process");
  }
  const bool is_owed = has_signal(run_.owed, signal) && (task.pid == run_.command || to_many);
  if (task.pid == run_.command) run_.owed &= ~signal_bit(signal);
  if (!has_proc_) {
    require(signal != SIGTERM || !std::exchange(one.had_term, true) || to_many || is_owed, "nobody gets a second SIGTERM");
    return;
  }
  if (to_many && one.id == 0) return;  // born since the scan
  require(one.id != 0, "only a process that a scan has shown is signalled");
  if (!is_owed && !to_many) {
    require(signal != SIGTERM || !one.had_term, "nobody gets a second SIGTERM");
    const Due due = turn_of(one);
    require(kernel_.now >= due.at, due.rule, " (early)");
    require(signal == signal_for(one), "whoever ignores the signal gets SIGTERM, and an interactive shell SIGHUP");
  }
  note_signal(one, signal);
}

void Judge::on_hang_up(const Task& victim, const Task& whose_end) {
  const auto cause = seen_.find(whose_end.id);
  const auto job = seen_.find(victim.id);
  if (cause == seen_.end() || job == seen_.end() || !cause->second.has_had_it() || whose_end.status <= 128) return;
  require(!victim.suspended || !job->second.suspended || victim.no_permission || is_spared(job->second),
          "a suspended job is resumed before its parent ends");
}

// All that is due has been sent, and the next scan is not far off.
void Judge::after_scan() {
  if (run_.stop == Stop::none || run_.held) return;
  const Micros now = kernel_.now;
  const Micros pause = std::clamp((now - run_.last_signal_at) / 2, 10 * millisecond, 50 * millisecond);
  run_.next_scan_by = now + pause;
  if (!has_proc_) return check_blind_limits();
  if (run_.killing_at != never) return;
  const auto expect = [&](const Due& due) {
    require(now < due.at, due.rule, " (late)");
    run_.next_scan_by = std::min(run_.next_scan_by, due.at);
  };
  expect(time_to_kill());
  for (const Seen* one : present_) {
    if (is_spared(*one)) continue;
    expect(turn_of(*one));
    require(!one->suspended || now < side_of(*one).begins_at || !one->has_had_it(), "a suspended process gets SIGCONT");
    require(one->pid != run_.command || run_.owed == 0 || settled(*one).at > now, "each request goes to the command");
  }
  run_.next_scan_by = std::max(run_.next_scan_by, now + scan_took_);
}

void Judge::on_sleep(Micros until) {
  require(until <= std::max(run_.next_scan_by, kernel_.now), "scans come often enough");
  require(until <= std::max(run_.forwards_at, kernel_.now), "a request is forwarded when --stop-delay ends");
  require(kernel_.now < after(run_.killing_at, 2 * second + tenth), "podinit exits soon after its SIGKILL");
}

void Judge::on_runtime_kill() const {
  require(run_.stop != Stop::none && (!has_proc_ || anyone([&](const Seen& one) { return !is_spared(one); })),
          "no state is stuck");
}

void Judge::on_exit(std::optional<int> status) const {
  require(status == status_, "the exit status is right");
  for (const Task& task : kernel_.tasks) {
    const bool left = kernel_.is_alive(task) && task.origin != Origin::unrelated && !task.no_permission;
    require(!left || !has_proc_ || task.born_at >= scanned_at_ - scan_took_, "nobody is left behind unnamed");
  }
}

}  // namespace sim
