// What the scans show: who is the work, who a bystander, and when the bystanders' turn comes.
#include <algorithm>

#include "sim/judge.h"

namespace sim {
namespace {

void read(Seen& one, const Task& task, Micros now) {
  const bool has_executed = one.in_gap;
  static_cast<Task&>(one) = task;
  one.read_at = now;
  const bool is_unreached = one.got == 0 || (one.background && !has_signal(one.got, SIGTERM));
  if (has_executed && is_unreached) one.at_request = task;
  if (one.at_request.handles(SIGTERM) && !one.handles(SIGTERM)) {
    one.handler_gone_at = std::min(one.handler_gone_at, now);
  }
}

}  // namespace

bool Judge::is_work(const Seen& one, const std::vector<Seen*>& earlier) const {
  if (one.elder != nullptr) return one.elder->work;
  if (one.parent == 0) return run_.stop == Stop::of_sessions && !run_.was_read;
  if (!run_.was_read) {
    if (run_.stop == Stop::of_group) return run_.group != 0 && one.group == run_.group;
    return run_.stop == Stop::of_what_is_left || one.pid == run_.command;
  }
  // An orphan whose parent podinit never saw.
  bool is_new_group = true;
  for (const Seen* other : earlier) {
    for (const Seen* member = other; member != nullptr; member = member->elder) {
      if (member->group != one.group) continue;
      if (member->work) return true;
      is_new_group = false;
    }
  }
  return is_new_group && run_.bystanders.begins_at == never && !run_.held;
}

void Judge::meet(Seen& one, const std::vector<Seen*>& earlier) {
  const auto parent = std::ranges::find(present_, one.parent, &Seen::pid);
  one.elder = parent != present_.end() ? *parent : nullptr;
  one.met_at = scanned_at_;
  one.at_request = one;
  one.handler_gone_at = never;
  one.work = is_work(one, earlier);
  const Seen* top = &one;
  while (top->elder != nullptr) top = top->elder;
  const bool is_new_session = top->parent == 0 && top->met_at == scanned_at_;
  one.newcomer = side_of(one).outlived && !is_new_session;
}

bool Judge::is_stopping(const Seen& one) const {
  return !ignores_it(one) && !is_of_ignorer(one) && one.unfed_at != never;
}

Micros Judge::bystanders_turn() const {
  Micros turn = std::max(run_.work.begins_at, run_.ended_at);
  for (const Seen* one : present_) {
    if (!one->work || is_spared(*one) || !is_stopping(*one)) continue;
    turn = std::max(turn, one->newcomer ? run_.work_seen_at + config_.drain : never);
  }
  if (is_drained(false)) turn = std::min(turn, after(run_.ended_at, config_.drain));
  return std::min(turn, last_call());
}

void Judge::note_progress() {
  for (Seen* one : present_) {
    one->of_ignorer = is_of_ignorer(*one);
    if (!one->is_orphan() && one->elder->turn_at == never) one->was_foreground = one->foreground;
    if (one->is_interactive() || one->has_terminal) one->jobs_have = time_for_jobs(*one);
    one->unfed_at = is_fed(*one) ? never : std::min(one->unfed_at, scanned_at_);
    if (one->work && !one->newcomer && !is_spared(*one) && is_stopping(*one)) run_.work_seen_at = scanned_at_;
  }
  if (scanned_at_ >= run_.deadline) return;
  if (run_.bystanders.begins_at == never && scanned_at_ >= bystanders_turn()) run_.bystanders.begins_at = scanned_at_;
}

// What the last run left: podinit's descendants since the launch, but for those of exec sessions.
void Judge::note_leftover(Seen& one, const std::vector<Seen*>& earlier) const {
  const auto parent = std::ranges::find(present_, one.parent, &Seen::pid);
  const auto leader = std::ranges::find(present_, one.session, &Seen::pid);
  const auto mate = std::ranges::find(earlier, one.group, &Seen::group);
  if (parent != present_.end()) {
    one.leftover = (*parent)->leftover;
  } else if (run_.has_leftovers) {
    one.leftover = one.parent != 0 && mate != earlier.end() && (*mate)->leftover;
  } else {
    one.leftover = one.origin == Origin::descendant && one.start_time() + start_time_step > launched_at_ &&
                   (leader == present_.end() || (*leader)->origin != Origin::exec_session);
  }
}

void Judge::on_scan(Micros takes, bool finds_listeners) {
  require(finds_listeners || kernel_.now < run_.listeners_due_at,
          "podinit looks for listeners when the head start ends");
  scanned_at_ = kernel_.now + takes;
  scan_took_ = takes;
  was_anyone_there_ = std::ranges::any_of(kernel_.tasks, [](auto& task) { return task.origin != Origin::unrelated; });
  const std::vector<Seen*> earlier = std::exchange(present_, {});
  for (const Task& task : kernel_.tasks) {
    if (task.zombie || task.origin == Origin::unrelated || !has_proc_) continue;
    Seen& one = seen_[task.id];
    read(one, task, scanned_at_);
    one.listens = task.listens && finds_listeners;
    present_.push_back(&one);
  }
  std::ranges::sort(present_, {}, &Seen::id);
  for (Seen* one : earlier) {
    if (std::ranges::count(present_, one) == 0) one->gone_at = std::min(one->gone_at, scanned_at_);
  }
  for (Seen* one : present_) {
    if (!run_.has_leftovers || std::ranges::count(earlier, one) == 0) note_leftover(*one, earlier);
  }
  if (run_.held) run_.has_leftovers = true;
  if (run_.stop == Stop::none) return;
  run_.group = kernel_.presence(run_.group, run_.command != 0).group;
  for (Seen* one : present_) {
    if (one->met_at == never) meet(*one, earlier);
  }
  run_.was_read = true;
  note_progress();
}

void Judge::on_read_again(const Task& task) {
  Seen& one = seen_[task.id];
  read(one, task, kernel_.now);
  if (one.elder != nullptr && one.is_orphan()) one.elder->gone_at = std::min(one.elder->gone_at, kernel_.now);
}

}  // namespace sim
