#include "proc/table.h"

#include <algorithm>
#include <utility>

namespace podinit {
namespace {

template <class T>
std::span<T> take_room(std::span<std::byte>& storage, std::size_t count) {
  const std::span<T> taken(static_cast<T*>(static_cast<void*>(storage.data())), count);
  storage = storage.subspan(taken.size_bytes());
  return taken;
}

void carry_over(const Process& earlier, Process& process) {
  static_cast<ProcDetails&>(process) = earlier;
  static_cast<Lineage&>(process) = earlier;
  static_cast<StopRecord&>(process) = earlier;
  process.known_origin = earlier.origin;
  process.parent_missed = earlier.parent_missed;
  process.is_new = false;
}

bool has_executed(const ProcStat& before, const ProcStat& now) {
  return before.name != now.name || (before.forked && !now.forked);
}

}  // namespace

void Process::update(const ProcStat& stat) {
  executed = has_executed(*this, stat);
  static_cast<ProcStat&>(*this) = stat;
}

void ProcessTable::use_storage(std::span<std::byte> storage) {
  const std::size_t count = storage.size() / storage_size(1);
  current_ = Vector(take_room<Process>(storage, count));
  previous_ = Vector(take_room<Process>(storage, count));
  groups_ = take_room<GroupSlot>(storage, 2 * count);
  pipes_ = take_room<PipeSlot>(storage, 4 * count);
}

std::span<ProcStat> ProcessTable::scratch() const {
  std::span<std::byte> room = std::as_writable_bytes(pipes_);
  return take_room<ProcStat>(room, room.size() / sizeof(ProcStat));
}

void ProcessTable::begin() {
  std::swap(current_, previous_);
  current_.cut_to(0);
  merged_ = 0;
  truncated_ = false;
}

void ProcessTable::add(const ProcStat& stat) {
  if (stat.pid == self_.pid || (!current_.empty() && stat.pid <= current_[current_.size() - 1].pid)) return;
  Process process{stat, {}, {}, {}};
  process.is_new = true;
  for (; merged_ < previous_.size() && previous_[merged_].pid <= stat.pid; ++merged_) {
    const Process& earlier = previous_[merged_];
    if (earlier.pid != stat.pid || (earlier.started != stat.started && !earlier.unread)) continue;
    carry_over(earlier, process);
    process.executed = has_executed(earlier, stat);
  }
  // Room is kept for those already known: one that dropped out could be signalled twice.
  if (current_.size() + (previous_.size() - merged_) < current_.capacity()) {
    current_.push(process);
  } else {
    truncated_ = true;
  }
}

void ProcessTable::abandon() { std::swap(current_, previous_); }

void ProcessTable::finish(Presence presence, Pid command_group) {
  presence_ = presence;
  has_proc_ = true;
  link_parents();
  for (Process& process : current_) resolve_origin(process);
  for (Process& process : current_) {
    const bool missed = process.parent == nullptr && process.parent_pid != 0 && process.parent_pid != self_.pid;
    process.parent_missed = missed ? static_cast<std::uint8_t>(std::min(process.parent_missed + 1, 2)) : 0;
  }
  const Process* end = std::remove_if(current_.begin(), current_.end(),
                                      [](const Process& process) { return process.origin == Origin::unrelated; });
  current_.cut_to(static_cast<std::size_t>(end - current_.begin()));
  for (Process& process : current_) {
    if (process.parent != nullptr) process.parent = find(process.parent_pid);
  }
  link_children();
  inherit();
  if (presence.command != 0) return;
  // The command is reaped, so its pid is free once its group is empty, and may come back as another group's id.
  const bool has_members = std::ranges::any_of(current_, [&](const Process& p) { return p.group == command_group; });
  presence_.group = has_members && find(command_group) == nullptr ? command_group : 0;
}

// A scan is no snapshot: a parent's pid may have passed to a younger process by the time it is read.
void ProcessTable::link_parents() {
  for (Process& process : current_) {
    Process* parent = find(process.parent_pid);
    process.parent = parent != nullptr && parent != &process && parent->started <= process.started ? parent : nullptr;
  }
}

void ProcessTable::link_children() {
  for (std::size_t index = current_.size(); index-- > 0;) {
    Process& process = current_[index];
    if (process.parent != nullptr) process.next_sibling = std::exchange(process.parent->first_child, &process);
  }
}

// Walks up to the first ancestor whose origin is known, and hands that down, so each process is walked once.
void ProcessTable::resolve_origin(Process& process) const {
  Process* top = &process;
  for (std::size_t steps = 0; top->origin == Origin::unknown && top->parent != nullptr; ++steps) {
    if (steps == current_.size()) {
      top->parent = nullptr;  // only a loop is this long
    } else {
      top = top->parent;
    }
  }
  if (top->origin == Origin::unknown) {
    const Origin outsider = self_.is_init() ? Origin::exec_session : Origin::unrelated;
    const bool ours = top->parent_pid == self_.pid || top->known_origin == Origin::descendant;
    top->origin = ours ? Origin::descendant : outsider;
  }
  for (Process* below = &process; below->origin == Origin::unknown; below = below->parent) below->origin = top->origin;
}

// An orphan's parent may never have been seen, so it goes by the groups of the last scan.
void ProcessTable::inherit() {
  HashTable<Lineage> groups(groups_, previous_.size() + current_.size());
  for (const Process& earlier : previous_) {
    if (earlier.group != 0) groups[static_cast<std::uint64_t>(earlier.group)] = earlier;
  }
  for_each_parents_first([&](Process& process) {
    if (!process.is_new) return;
    Lineage& lineage = process;
    if (process.parent != nullptr) {
      lineage = *process.parent;
    } else if (process.group != 0 && process.parent_pid != 0) {
      lineage = groups[static_cast<std::uint64_t>(process.group)];
    }
  });
}

void ProcessTable::scan_without_proc(Presence presence) {
  begin();
  presence_ = presence;
  if (presence.command != 0) add_stand_in({.pid = presence.command, .group = presence.group}, Origin::descendant);
  if (presence.group != 0) add_stand_in({.pid = -presence.group, .group = presence.group}, Origin::descendant);
  const bool reaches_children = self_.is_init() && presence.children;
  if (presence.anyone) {
    add_stand_in({.pid = self_.is_init() ? everyone : 0}, reaches_children ? Origin::descendant : Origin::unknown);
  }
  link_children();
  has_proc_ = false;
}

// Where /proc has only now failed, a stand-in is as far in its stop as the last of those whom it stands for.
void ProcessTable::add_stand_in(const ProcStat& stat, Origin origin) {
  const Process* last = nullptr;
  for (const Process& earlier : previous_) {
    const bool member = stat.group != 0 ? earlier.group == stat.group : earlier.group != presence_.group;
    const bool covered = has_proc_ && stat.pid <= 0 ? member : earlier.pid == stat.pid;
    if (covered && (last == nullptr || earlier.stop < last->stop)) last = &earlier;
  }
  Process process{stat, {}, {}, {}};
  if (last != nullptr && (!has_proc_ || last->stop >= StopState::signalled)) static_cast<StopRecord&>(process) = *last;
  process.born_after_request = false;
  process.origin = origin;
  process.leftover = stat.group != 0;
  process.parent = current_.empty() ? nullptr : current_.end() - 1;
  current_.push(process);
}

bool ProcessTable::can_use_proc() const {
  return has_proc_ || std::ranges::all_of(current_, [](const Process& p) { return p.stop == StopState::untouched; });
}

Process* ProcessTable::find(Pid pid) const {
  if (!has_proc_) return !current_.empty() && current_[0].pid == pid ? current_.begin() : nullptr;
  Process* found = std::partition_point(current_.begin(), current_.end(), [&](auto& p) { return p.pid < pid; });
  return found != current_.end() && found->pid == pid ? found : nullptr;
}

// NOLINTBEGIN(readability-make-member-function-const): they change the records
void ProcessTable::note_leftovers(Micros launched_at) {
  if (!has_proc_) return;
  for_each_parents_first([&](Process& process) {
    // An exec session's orphans come to podinit too, and are still that session's.
    const Process* leader = find(process.session);
    const bool of_session = leader != nullptr && leader->origin == Origin::exec_session;
    // An older gVisor gives every start time as 0.
    const bool since_launch = process.started == 0 || process.started + start_time_step > launched_at;
    process.leftover = process.parent != nullptr ? process.parent->leftover
                                                 : process.origin == Origin::descendant && !of_session && since_launch;
  });
}

void ProcessTable::forget_stop() {
  for (Process& process : current_) {
    static_cast<Lineage&>(process) = {};
    static_cast<StopRecord&>(process) = {};
  }
}
// NOLINTEND(readability-make-member-function-const)

}  // namespace podinit
