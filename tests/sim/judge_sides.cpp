// What the scans show: who is the work, who a bystander, and when the bystanders' turn comes.
#include <algorithm>

#include "sim/judge.h"

namespace sim {

Seen* Judge::parent_of(const Seen& one) const {
  const auto found = std::ranges::find(present_, one.parent, &Seen::pid);
  return found == present_.end() ? nullptr : *found;
}

bool Judge::is_below(const Seen& one, const Seen& top) const {
  const Seen* above = parent_of(one);
  return above != nullptr && (above == &top || is_below(*above, top));
}

bool Judge::is_spared(const Seen& one) const { return run_.retrying && one.origin == Origin::exec_session && !one.work; }

bool Judge::is_work(const Seen& one) const {
  const Seen* parent = parent_of(one);
  const bool in_group = run_.group != 0 && one.group == run_.group;
  if (parent != nullptr) return parent->work || (run_.stop == Stop::of_group && in_group);
  if (one.parent == 0) return run_.stop == Stop::of_sessions;
  if (!run_.work.was_read) {
    return run_.stop == Stop::of_group ? in_group : run_.stop == Stop::of_what_is_left || one.pid == run_.command;
  }
  // An orphan whose parent podinit never saw.
  if (in_group) return true;
  const auto mate = std::ranges::find_if(present_, [&](auto* other) { return other->placed && other->group == one.group; });
  return mate != present_.end() ? (*mate)->work : run_.bystanders.begins_at == never;
}

void Judge::place(Seen& one) {
  one.work = is_work(one);
  one.placed = true;
  one.elder = parent_of(one);
  one.at_request = one;
  one.newcomer = side_of(one).outlived_at != never;
  const Seen* parent = one.elder;
  one.doomed = parent != nullptr && (parent->doomed || (parent->has_had_it() && (parent->ignores(SIGTERM) || parent->no_permission)));
}

void Judge::read_side(bool work) {
  (work ? run_.work : run_.bystanders).was_read = true;
  for (Seen* one : present_) {
    if (one->work == work) one->at_request = *one;
  }
}

void Judge::note_orphan(Seen& one) const {
  if (one.parent != self_.pid && one.parent != 0) {
    one.was_foreground = one.foreground;
  } else if (one.orphaned_at == never) {
    one.orphaned_at = std::max(kernel_.now, scanned_at_);
  }
}

Micros Judge::bystanders_turn() const {
  const Micros latest = run_.patient ? last_call() : std::min(last_call(), after(run_.ended_at, config_.drain));
  const auto counts = [&](const Seen& one) { return one.work && !one.ignores(SIGTERM) && one.unfed_at != never; };
  if (run_.ended_at == never || anyone([&](const Seen& one) { return counts(one) && !one.newcomer; })) return latest;
  const Micros free_at = anyone(counts) ? std::max(run_.work_seen_at, run_.ended_at) + config_.drain : 0;
  return std::min(latest, std::max(free_at, run_.work.begins_at));
}

void Judge::note_progress() {
  for (Seen* one : present_) {
    note_orphan(*one);
    if (is_fed(*one)) one->unfed_at = never;
    else if (one->unfed_at == never) one->unfed_at = scanned_at_;
    if (one->work && !one->newcomer && !one->ignores(SIGTERM) && one->unfed_at != never) run_.work_seen_at = scanned_at_;
  }
  if (run_.bystanders.begins_at == never && scanned_at_ >= bystanders_turn()) {
    run_.bystanders.begins_at = scanned_at_;
    read_side(false);
  }
  for (Seen* one : present_) {
    if (!has_limit(*one)) run_.unlimited_seen_at = scanned_at_;
    if (!one->running) one->held_since = never;
    else if (one->held_since == never && in_order(*one).at <= scanned_at_) one->held_since = scanned_at_;
  }
}

void Judge::on_scan(Micros takes) {
  release_if_due();
  scanned_at_ = kernel_.now + takes;
  scan_took_ = takes;
  for (Seen* one : present_) one->gone = true;
  present_.clear();
  for (const Task& task : kernel_.tasks) {
    if (task.zombie || task.origin == Origin::unrelated || !has_proc_) continue;
    Seen& one = seen_[task.id];
    static_cast<Task&>(one) = task;
    one.gone = false;
    present_.push_back(&one);
  }
  std::ranges::sort(present_, {}, &Seen::id);
  if (run_.stop == Stop::none) return;
  for (Seen* one : present_) {
    if (!one->placed) place(*one);
  }
  if (!run_.work.was_read) read_side(true);
  note_progress();
}

void Judge::on_read_again(const Task& task) {
  Seen& one = seen_[task.id];
  if (Seen* parent = parent_of(one); parent != nullptr && task.parent != one.parent) parent->gone = true;
  static_cast<Task&>(one) = task;
  note_orphan(one);
}

}  // namespace sim
