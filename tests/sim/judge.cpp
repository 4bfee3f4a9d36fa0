// Follows a run, and calls each invariant at its moment.
#include "sim/judge.h"

#include <algorithm>
#include <stdexcept>

namespace sim {

void require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(invariant);
}

const Known* Judge::elder_of(const Task& task) const {
  const auto found = known_.find(task.elder);
  return found != known_.end() ? &found->second : nullptr;
}

bool Judge::descends(const Task& task, const Task& top) const {
  return any_ancestor(task, [&](const Known& above) { return above.id == top.id; });
}

void Judge::on_launch(const Task* command) {
  require(requests_ == 0, "nothing is launched after a stop request");
  run_ = {.command = command != nullptr ? command->id : 0, .command_lives = command != nullptr};
  if (command == nullptr) status_ = 127;
  for (auto& [id, one] : known_) one.got = 0, one.got_at = never, one.of_command = false;
}

void Judge::begin_stop(Micros delay, Micros limit) {
  run_.stop_at = std::min(run_.stop_at, kernel_.now + delay);
  run_.deadline = std::min(run_.deadline, after(kernel_.now, limit));
  run_.halfway = std::min(run_.halfway, limit == never ? never : kernel_.now + (run_.command_lives ? limit / 2 : 0));
  changed_at_ = kernel_.now;
}

void Judge::on_request(int signal) {
  const bool is_delayed =
      ++requests_ == 1 && run_.command_lives && !run_.timed_out && (signal != SIGINT || config_.declares_interrupt);
  begin_stop(is_delayed ? config_.stop_delay : 0, config_.grace.value_or(never));
  if (!run_.command_lives && !status_) status_ = 128 + signal;
  if (std::exchange(run_.retrying, false)) run_.drain_began_at = never;
  run_.held = false;
}

void Judge::on_timeout() {
  run_.timed_out = true;
  status_ = 124;
  begin_stop(0, config_.grace.value_or(config_.drain));
}

void Judge::on_hold() {
  require(requests_ == 0, "a stop request never begins a hold");
  give_up_on_command();
  run_.held = true;
  run_.timed_out = run_.command_died_of_it = false;
  run_.deadline = run_.drain_began_at = never;
}

void Judge::on_verb(bool retry, std::optional<int> status) {
  if (status) status_ = status;
  run_.held = false;
  run_.retrying = retry;
}

void Judge::on_phase(bool is_draining) {
  if (!is_draining) run_.drain_began_at = never;
  if (!is_draining || run_.drain_began_at != never) return;
  give_up_on_command();
  run_.drain_began_at = changed_at_ = kernel_.now;
  run_.drains_unasked = requests_ == 0 && !run_.timed_out;
}

void Judge::on_scan() {
  scanned_at_ = kernel_.now;
  for (auto& [id, one] : known_) {
    const Task* task = kernel_.find(one.pid);
    const bool lives = task != nullptr && task->id == id && !task->zombie;
    if (!lives && !std::exchange(one.gone, true)) changed_at_ = kernel_.now;
  }
  for (const Task& task : kernel_.tasks) on_read_again(task);
}

void Judge::on_read_again(const Task& task) {
  if (!known_.contains(task.id)) changed_at_ = kernel_.now;
  Known& one = known_[task.id];
  static_cast<Task&>(one) = task;
  one.gone = task.zombie;
}

void Judge::on_signal(const Task& task, int signal) {
  outsiders_are_spared(task);
  if (!known_.contains(task.id)) on_read_again(task);
  Known& one = known_[task.id];
  if (task.id == run_.command && one.got == 0) {
    for (auto& [id, other] : known_) {
      const Task* top = &other;
      while (top != nullptr && top->id != task.id) top = top->is_orphan() ? nullptr : elder_of(*top);
      other.of_command = top != nullptr && !other.gone;
    }
  }
  if (kernel_.is_alive(task)) check_signal(one, signal);
  if (signal == SIGCONT || (one.got & signal_bit(signal)) != 0) return;
  one.got |= signal_bit(signal);
  one.caught_in_fork = one.born_at >= scanned_at_ || (one.in_gap && one.handles(signal));
  if (signal != SIGKILL) one.got_at = kernel_.now;
  changed_at_ = kernel_.now;
}

void Judge::end_command(int status) {
  run_.command_lives = false;
  run_.stop_at = std::min(run_.stop_at, requests_ != 0 ? kernel_.now : never);
  status_ = config_.is_ok(status) ? 0 : status;
  if (run_.timed_out) status_ = 124;
}

void Judge::give_up_on_command() {
  if (!run_.command_lives) return;
  require(has_signal(known_.at(run_.command).got, SIGKILL), "podinit gives up only on a command that outlives SIGKILL");
  end_command(128 + SIGKILL);
}

void Judge::on_reaped(const Task& task) {
  changed_at_ = kernel_.now;
  on_read_again(task);
  const Known& one = known_[task.id];
  if (task.id == run_.command && run_.command_lives) {
    run_.command_died_of_it = task.status > 128 && has_signal(one.got, task.status - 128) && task.status != 137;
    return end_command(task.status);
  }
  const bool fails = task.status != 0 && !config_.is_ok(task.status) && task.status != 128 + SIGTERM;
  if (!fails || !run_.command_died_of_it || !one.was_foreground || run_.timed_out || requests_ == 0) return;
  failed_saves_.push_back(task.status);
  must_pass_up_ |= has_proc_ && one.elder == run_.command && one.of_command && task.status < 128 &&
                   elder_of(task)->is_script() && !elder_of(task)->running;
}

void Judge::on_sleep() const {
  limits_are_kept();
  if (run_.held || !has_proc_) return;
  podinit_never_sits_idle();
  for (const Task& task : kernel_.tasks) {
    const auto one = known_.find(task.id);
    if (one != known_.end() && kernel_.is_alive(task)) nobody_waits_in_vain(one->second, task);
  }
}

}  // namespace sim
