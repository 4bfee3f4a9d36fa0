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
  is_scan_fresh_ = false;
  present_.clear();
  seen_.clear();
}

void Judge::on_launch(const Task* command) {
  require(!requested_, "nothing is launched after a stop request");
  on_waiting();
  launched_at_ = kernel_.now;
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
  run_.by_request = requested_ && (stop == Stop::of_command || run_.forwards_at != never);
  run_.forwards_at = never;
  run_.lingering = run_.paused = false;
  expect_scan({kernel_.now, "a request, or the command's end, brings a scan at once"});
}

void Judge::begin_drain() {
  run_.ended_at = kernel_.now;
  run_.killing_at = never;
  if (run_.stop != Stop::none) return;
  begin_stop(run_.lingering ? Stop::of_what_is_left : Stop::of_group, SIGTERM,
             kernel_.now + std::min(tenth, config_.drain));
}

void Judge::forward(int signal) {
  if (run_.stop == Stop::none) {
    if (run_.command != 0) return begin_stop(Stop::of_command, signal, kernel_.now);
    run_.left_to_run = run_.lingering;
    begin_stop(run_.paused ? Stop::of_sessions : Stop::of_what_is_left, run_.paused ? SIGTERM : signal, kernel_.now);
    return begin_drain();
  }
  expect_scan({kernel_.now, "a request, or the command's end, brings a scan at once"});
  if (run_.command != 0) run_.owed |= signal_bit(signal);
  if (signal == SIGTERM) run_.owes_term = true;
}

void Judge::on_time() {
  if (kernel_.now >= run_.forwards_at) forward(run_.held_back);
}

void Judge::on_request(int signal) {
  const bool runs = run_.command != 0 || run_.lingering || run_.paused;
  const bool is_first = !std::exchange(requested_, true) && !run_.timed_out;
  if (config_.grace) run_.deadline = std::min(run_.deadline, kernel_.now + *config_.grace);
  if (run_.paused && !run_.timed_out) status_ = 0;
  if (!runs && !status_) status_ = 128 + signal;
  if (!runs && (run_.stop == Stop::none || run_.retrying || run_.held)) begin_drain();
  run_.held = run_.retrying = false;
  if (runs && is_first && config_.stop_delay > 0 && (signal != SIGINT || config_.declares_interrupt)) {
    run_.held_back = signal;
    run_.forwards_at = kernel_.now + config_.stop_delay;
    return;
  }
  if (run_.forwards_at != never) {
    forward(run_.held_back);
    if (run_.command == 0 || run_.held_back == signal) return;  // two of a kind in one instant merge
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
  run_.ended_at = never;
  run_.next_scan = {};
}

void Judge::on_hold() {
  require(!requested_, "a stop request never begins a hold");
  if (std::exchange(run_.held, true)) return;
  run_.timed_out = run_.lingering = false;
  run_.deadline = run_.ended_at = run_.killing_at = never;
  run_.next_scan = {};
  run_.bystanders.begins_at = never;
  if (run_.stop == Stop::of_command) return;
  // The drain that the command's end would have begun comes after the hold.
  run_.stop = Stop::none;
  run_.work = run_.bystanders = {};
  run_.was_read = false;
  for (auto& [id, one] : seen_) one.met_at = never;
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
  is_scan_fresh_ = false;
  run_.left_to_run = config_.wait_all && status_ == 0 && requested_;
  begin_drain();
}

void Judge::on_reaped(const Task& task) {
  if (task.pid == run_.command) on_command_ended(task.status);
  const auto known = seen_.find(task.id);
  if (known == seen_.end() || known->second.gone() || run_.stop == Stop::none || run_.held) return;
  if (has_proc_ && known->second.id == 0) return;  // it got a group's signal, and no scan has shown it
  expect_scan({kernel_.now, "a known child's end brings a scan at once"});
}

void Judge::on_all_reaped() {
  if (run_.lingering && !kernel_.has_children()) begin_drain();
}

void Judge::on_call(Pid target, int signal) {
  require(run_.forwards_at == never, "--stop-delay holds a request back");
  if (signal == SIGKILL) return check_kill(target);
  if (signal != SIGCONT && signal != SIGHUP) run_.last_signal_at = kernel_.now;
  if (!has_proc_) return;
  require(target > 0 || (target == -run_.command && is_at_once()), "parents go first unless the user says otherwise");
  // podinit cannot know who has ended since its scan.
  for (const Seen* one : present_) {
    if (kernel_.find(one->pid) == nullptr && (target == one->pid || target == -one->group)) {
      on_signal(*one, signal, target < 0);
    }
  }
}

void Judge::check_turn(const Seen& one, int signal) {
  subject_ = one.pid;
  note_put_off_turns(&one);
  require(signal != SIGTERM || !has_signal(one.got, SIGTERM), "nobody gets a second SIGTERM");
  const Due due = turn_of(one);
  require(kernel_.now >= due.at, due.rule, " (early)");
  const bool hangs_up = one.is_interactive() && one.turn_at != never;
  require(signal == (hangs_up ? SIGHUP : signal_for(one)), "whoever ignores the signal gets SIGTERM in its place");
}

void Judge::note_signal(Seen& one, int signal) {
  if (signal == SIGHUP && one.hung_up_at == never) run_.last_signal_at = kernel_.now;
  if (signal == SIGHUP) one.hung_up_at = kernel_.now;
  if (!has_signal(one.got, signal)) one.signalled_at = kernel_.now;
  one.turn_at = std::min(one.turn_at, kernel_.now);
  one.got |= signal_bit(signal);
  one.resumed = false;
  if (one.at_request.handles(signal) || one.ignores(signal) || one.no_permission || one.is_interactive()) {
    (one.work ? run_.work : run_.bystanders).outlived = true;
  }
}

void Judge::on_signal(const Task& task, int signal, bool to_many) {
  require(task.origin != Origin::unrelated, "no unrelated process is signalled");
  // With no /proc, only time tells that the command cannot be killed.
  const bool gives_up = task.no_permission && (has_proc_ || kernel_.now >= after(run_.killing_at, second));
  if (signal == SIGKILL && task.pid == run_.command && gives_up) on_command_ended(128 + SIGKILL);
  Seen& one = seen_[task.id];
  require(task.origin != Origin::exec_session || !(run_.retrying || run_.held) || one.work,
          "a hold and a retry spare whoever is debugging");
  if (signal == SIGKILL) return;
  if (signal == SIGCONT) {
    one.resumed = true;
    return require(!has_proc_ || one.suspended, "SIGCONT goes only to a suspended process");
  }
  const bool is_owed = has_signal(run_.owed, signal) && task.pid == run_.command && (one.turn_at != never || to_many);
  if (is_owed && one.turn_at != never) {
    run_.owed &= ~signal_bit(signal);
    run_.passed_on_at = kernel_.now;
  }
  if (!has_proc_) {
    require(signal != SIGTERM || !has_signal(one.got, SIGTERM) || run_.command != 0 || task.no_permission ||
                !kernel_.is_alive(task),
            "nobody gets a second SIGTERM");
    return note_signal(one, signal);
  }
  if (to_many && one.id == 0) return;  // born since the scan
  require(one.id != 0, "only a process that a scan has shown is signalled");
  if (!is_owed && !to_many) check_turn(one, signal);
  const bool is_swallowed = to_many && one.in_gap && one.is_script() && one.handles(signal);
  if (!is_swallowed) note_signal(one, signal);
}

void Judge::on_hang_up(const Task& victim, const Task& whose_end) {
  const auto cause = seen_.find(whose_end.id);
  const auto job = seen_.find(victim.id);
  if (cause == seen_.end() || job == seen_.end() || cause->second.got == 0 || whose_end.status <= 128) return;
  if (job->second.met_at > cause->second.signalled_at) return;  // no scan had shown it when that signal was sent
  require(!job->second.descends_from(cause->second) || !victim.suspended || !job->second.suspended ||
              victim.no_permission || is_spared(job->second),
          "a suspended job is resumed before its parent ends");
}

// All that is due has been sent, and the next scan is not far off.
void Judge::after_round() {
  if (run_.forwards_at != never && kernel_.now >= run_.deadline) return forward(run_.held_back);
  if (run_.stop == Stop::none || !is_scan_fresh_) return;
  const Micros now = kernel_.now;
  require(run_.held || run_.retrying || was_anyone_there_, "podinit exits the moment the last process is gone");
  const Micros quiet = now - std::max(run_.last_signal_at, run_.work.begins_at);
  const Micros longest = std::max(50 * millisecond, 300 * scan_took_);  // a slow scan stands for a large container
  run_.next_scan = {run_.held ? never : now + std::clamp(quiet / 2, millisecond, longest), "scans come often enough"};
  has_proc_ ? check_not_late() : check_blind_limits();
  if (run_.owed == 0 && std::exchange(run_.owes_term, false)) run_.work.signal = SIGTERM;
}

void Judge::expect_scan(const Due& due) {
  if (due.at < run_.next_scan.at) run_.next_scan = due;
}

void Judge::check_not_late() {
  if (run_.killing_at != never) return;
  const Micros now = kernel_.now;
  const auto expect = [&](const Due& due) {
    // A further request ends a round, and what follows from it is for the next.
    if (run_.passed_on_at == now) return expect_scan({std::max(due.at, now + millisecond), due.rule});
    require(now < due.at, due.rule, " (late)");
    expect_scan(due);
  };
  note_put_off_turns();
  run_.listeners_due_at = never;
  for (const Seen* one : present_) {
    if (is_spared(*one)) continue;
    subject_ = one->pid;
    if (!has_limit(*one) || now < side_of(*one).begins_at) run_.unlimited_seen_at = now;
    const Due due = turn_of(*one);
    expect(due);
    if (due.at == never && one->turn_at == never && is_stuck_behind(*one) && !one->newcomer && one->unfed_at != never &&
        one->handler_gone_at == never && !is_server(*one) && !only_idles(*one) && !one->is_interactive()) {
      run_.listeners_due_at = std::min(run_.listeners_due_at, head_start_end(*one));
    }
    require(!one->suspended || now < side_of(*one).begins_at || one->resumed || one->turn_at != never,
            "a suspended process gets SIGCONT");
    require(one->pid != run_.command || run_.owed == 0 || one->turn_at == never,
            "a second request goes to the command");
  }
  expect(time_to_kill());
}

void Judge::on_sleep(Micros until) {
  require(until <= std::max({run_.next_scan.at, kernel_.now, scanned_at_ + scan_took_}), run_.next_scan.rule,
          " (asleep)");
  require(until <= std::max(run_.forwards_at, kernel_.now), "a request is forwarded when --stop-delay ends");
  require(kernel_.now < after(run_.killing_at, 2 * second + tenth), "podinit exits soon after its SIGKILL");
}

void Judge::on_runtime_kill() const {
  require(run_.stop != Stop::none && !run_.held && !run_.retrying, "no state is stuck");
}

void Judge::on_exit(std::optional<int> status) const {
  require(status == status_, "the exit status is right");
  for (const Task& task : kernel_.tasks) {
    const bool left = kernel_.is_alive(task) && task.origin != Origin::unrelated && !task.no_permission;
    require(!left || !has_proc_ || task.born_at >= scanned_at_ - scan_took_, "nobody is left behind unnamed");
  }
}

}  // namespace sim
