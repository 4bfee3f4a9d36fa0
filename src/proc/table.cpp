#include "proc/table.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace podinit {
namespace {

Group* find_in(std::span<Group> groups, Pid id) {
  const auto found = std::partition_point(groups.begin(), groups.end(), [&](const Group& g) { return g.id < id; });
  return found != groups.end() && found->id == id ? &*found : nullptr;
}

int compare_groups(const void* a, const void* b) {
  return static_cast<const Group*>(a)->id - static_cast<const Group*>(b)->id;
}

std::uint8_t count_to_two(std::uint8_t count) { return count == 0 ? 1 : 2; }

}  // namespace

void ProcessTable::use_storage(std::span<Process> processes, std::span<Group> groups) {
  const std::size_t half = std::min(processes.size(), groups.size()) / 2;
  current_ = Vector(processes.first(half));
  previous_ = Vector(processes.last(half));
  groups_ = Vector(groups.first(half));
  previous_groups_ = Vector(groups.last(half));
}

void ProcessTable::begin() {
  std::swap(current_, previous_);
  current_.cut_to(0);
  merged_ = 0;
  truncated_ = false;
}

void ProcessTable::add(const ProcStat& stat) {
  if (stat.pid == self_.pid || (!current_.empty() && stat.pid <= current_[current_.size() - 1].pid)) return;
  Process process{stat, {}};
  for (; merged_ < previous_.size() && previous_[merged_].pid <= stat.pid; ++merged_) {
    const Process& earlier = previous_[merged_];
    if (earlier.pid == stat.pid && earlier.started == stat.started) static_cast<History&>(process) = earlier;
  }
  // Room is kept for those already known: one that dropped out could be told twice.
  if (current_.size() + (previous_.size() - merged_) < current_.capacity()) {
    current_.push(process);
  } else {
    truncated_ = true;
  }
}

void ProcessTable::abandon() {
  std::swap(current_, previous_);
  scan_without_proc();
}

void ProcessTable::finish() {
  has_proc_ = true;
  link_parents();
  for (Process& process : current_) resolve_origin(process);
  for (Process& process : current_) inherit_leftover(process);
  collect_groups();
  drop_strangers();
  for (Process& process : current_) {
    const bool missed = process.above == nullptr && process.parent != 0 && process.parent != self_.pid;
    process.parent_missed = missed ? count_to_two(process.parent_missed) : 0;
    process.known_origin = process.origin;
    process.looks = count_to_two(process.looks);
    if (!process.told()) judge_arrival(process);
  }
}

// A look is no snapshot: a parent's pid may have passed to a younger process by the time it is read.
void ProcessTable::link_parents() {
  for (Process& process : current_) {
    Process* parent = find(process.parent);
    process.above = parent != nullptr && parent != &process && parent->started <= process.started ? parent : nullptr;
  }
}

// Walks up to the first ancestor whose origin is known, and hands that down, so each process is walked once.
void ProcessTable::resolve_origin(Process& process) const {
  Process* top = &process;
  for (std::size_t steps = 0; top->origin == Origin::unknown && top->above != nullptr; ++steps) {
    if (steps == current_.size()) {
      top->above = nullptr;  // only a loop is this long
    } else {
      top = top->above;
    }
  }
  if (top->origin == Origin::unknown) {
    const Origin outsider = self_.is_init() ? Origin::exec_session : Origin::unrelated;
    const bool ours = top->parent == self_.pid || top->known_origin == Origin::descendant;
    top->origin = ours ? Origin::descendant : outsider;
  }
  for (Process* below = &process; below->origin == Origin::unknown; below = below->above) below->origin = top->origin;
}

// By descent, or by the groups of the last look: an orphan's parent may never have been seen.
void ProcessTable::inherit_leftover(Process& process) const {
  if (!narrowed_) return;
  for (const Process* member = &process; member != nullptr && !process.leftover; member = member->above) {
    const Group* group = find_group(member->group);
    process.leftover = member->leftover || (group != nullptr && group->leftover);
  }
  if (!process.leftover || process.origin == Origin::exec_session) process.origin = Origin::unrelated;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the records
void ProcessTable::note_leftovers(Micros launched_at) {
  for (Group& group : groups()) group.leftover = group.whole;
  // An exec session's orphans come to podinit too, and are still that session's.
  for (const Process& process : processes()) {
    if (process.origin == Origin::exec_session) process.in_group->leftover = false;
  }
  for (Process& process : processes()) {
    const Process* top = &process;
    while (top->above != nullptr) top = top->above;
    const bool of_session = top->in_group->whole && !top->in_group->leftover;
    process.leftover = top->origin == Origin::descendant && !of_session && top->started + start_time_step > launched_at;
  }
  for (const Process& process : processes()) {
    if (!process.leftover) process.in_group->leftover = false;
  }
}

void ProcessTable::collect_groups() {
  std::swap(groups_, previous_groups_);
  groups_.cut_to(0);
  for (const Process& process : current_) {
    if (process.origin != Origin::unrelated) groups_.push({.id = process.group});
  }
  std::qsort(groups_.begin(), groups_.size(), sizeof(Group), compare_groups);
  const Group* end = std::unique(groups_.begin(), groups_.end(), [](auto& a, auto& b) { return a.id == b.id; });
  groups_.cut_to(static_cast<std::size_t>(end - groups_.begin()));

  for (Group& group : groups_) {
    const Group* earlier = find_in(previous_groups_, group.id);
    if (group.id == blind_group_.id && blind_group_.swept) earlier = &blind_group_;
    if (earlier != nullptr) group = {group.id, earlier->swept, earlier->told_at, earlier->leftover};
    // kill(0) and kill(-1) mean something else, and podinit's own group holds podinit.
    group.whole = group.id > 1 && group.id != self_.group && !truncated_;
  }
  blind_group_ = {};
  for (Process& process : current_) {
    process.in_group = find_group(process.group);
    if (process.origin == Origin::unrelated && process.in_group != nullptr) process.in_group->whole = false;
  }
}

void ProcessTable::drop_strangers() {
  const Process* end = std::remove_if(current_.begin(), current_.end(),
                                      [](const Process& process) { return process.origin == Origin::unrelated; });
  current_.cut_to(static_cast<std::size_t>(end - current_.begin()));
  for (Process& process : current_) {
    if (process.above != nullptr) process.above = find(process.parent);
  }
}

// A process that turns up in a group that was told either got that signal unseen, or was born after it.
void ProcessTable::judge_arrival(Process& process) const {
  const Group& group = *process.in_group;
  const auto was_there = [&](Micros time) { return time != never && process.started + start_time_step <= time; };
  if (was_there(everyone_told_at_)) process.told_at = everyone_told_at_;
  if (process.looks > 1 || group.told_at == never) return;
  if (group.swept && was_there(group.told_at)) process.told_at = group.told_at;
  process.late = !process.told() && !was_there(group.told_at);
}

Process* ProcessTable::find(Pid pid) const {
  const auto all = processes();
  const auto found = std::partition_point(all.begin(), all.end(), [&](const Process& p) { return p.pid < pid; });
  return found != all.end() && found->pid == pid ? &*found : nullptr;
}

Group* ProcessTable::find_group(Pid id) const { return find_in(groups(), id); }

void ProcessTable::note_blind_sweep(Pid id, Micros now) {
  if (id == everyone) {
    everyone_told_at_ = now;
  } else {
    blind_group_ = {.id = id, .swept = true, .told_at = now};
  }
  for (Process& process : current_) {
    if (!process.told() && (id == everyone || process.group == id)) process.told_at = now;
  }
}

bool ProcessTable::anyone_told_outside(Pid group) const {
  return everyone_told_at_ != never ||
         std::any_of(current_.begin(), current_.end(), [&](const Process& p) { return p.told() && p.group != group; });
}

}  // namespace podinit
