#include "why/answer.h"

#include <algorithm>

namespace podinit {
namespace {

using WaiterSlot = HashTable<Waiter*>::Slot;

// The children's shapes are in it already.
void finish_shape(Waiter& process) {
  std::uint64_t shape = process.shape * 31 + static_cast<std::uint64_t>(process.kind) + 1;
  shape = hash_of(process.repeats, hash_of(process.files->cmdline, hash_of(process.name.data(), shape)));
  if (process.socket != nullptr && process.socket->use >= Socket::Use::outgoing) {
    shape = hash_of(process.socket->address, shape);
  }
  if (process.listener != nullptr) shape = hash_of(process.listener->address, shape);
  if (process.file != nullptr && process.file->target.starts_with('/')) shape = hash_of(process.file->target, shape);
  process.shape = shape;
  if (process.parent != nullptr) process.parent->shape += shape;
}

// A person's shell waits at its prompt by design, and so does its pager or editor. A podinit there is someone's `ctl`.
bool may_be_cause_by_exec(const Waiter& process) {
  return !process.is_podinit() && process.kind > WaitKind::input && process.kind != WaitKind::terminal &&
         process.kind != WaitKind::suspended;
}

// As in `(while :; do tidy; sleep 60; done) & exec server`.
bool is_housekeeping(const Waiter& process) {
  const Waiter* above = process.parent;
  return process.kind == WaitKind::loop && above != nullptr && above->kind == WaitKind::listening;
}

}  // namespace

std::size_t Answer::storage_size(const Capture& capture) {
  // Pointers come in pairs, so that what follows them is aligned on 32 bits too.
  return Sockets::storage_size(capture) +
         (capture.processes.size() + 1) * (sizeof(Waiter) + 2 * sizeof(void*) + 2 * sizeof(WaiterSlot));
}

Answer::Answer(const Capture& capture, std::span<std::byte> storage, Pid top)
    : capture_(capture),
      sockets_(capture, storage),
      tree_(carve<Waiter*>(storage, 2 * (capture.processes.size() + 1))),
      by_pid_(carve<WaiterSlot>(storage, tree_.capacity()), capture.processes.size()) {
  add_processes(carve<Waiter>(storage, capture.processes.size()), top);
  for (Waiter* process : tree_) measure(*process, nullptr);
  for (const ProcessFiles& before : capture.earlier) {
    const ProcStat stat = parse_stat(before.stat).value_or(ProcStat{});
    Waiter* process = find(stat.pid);
    if (process != nullptr && process->started == stat.started && !before.status.empty()) measure(*process, &before);
  }
  find_waits(*this);
  find_loops(*this);
  for (std::size_t index = tree_.size(); index-- > 0;) finish_shape(*tree_[index]);
  choose_cause();
}

// In the order of their age, so that no text can make a ring of parents.
void Answer::add_processes(std::span<Waiter> room, Pid top) {
  Vector<Waiter> all(room);
  for (const ProcessFiles& files : capture_.processes) {
    const std::optional<ProcStat> stat = parse_stat(files.stat);
    if (stat && stat->pid != top && all.push({{*stat}, &files})) tree_.push(all.end() - 1);
  }
  std::ranges::sort(tree_, [](const Waiter* one, const Waiter* other) { return one->is_older_than(*other); });
  std::size_t kept = 0;
  for (Waiter* process : tree_) {
    Waiter* parent = process->parent = find(process->parent_pid);
    if (top != 0 && parent == nullptr && process->parent_pid != top) continue;
    by_pid_[static_cast<std::uint64_t>(process->pid)] = process;
    // The runtime starts the container's first process and each exec session from outside.
    const bool by_exec = parent != nullptr ? parent->is_by_exec() : process->parent_pid == 0 && kept > 0;
    process->origin = by_exec ? Origin::exec_session : Origin::descendant;
    tree_[kept++] = process;
    process->user = static_cast<unsigned>(
        parse_unsigned(word_at(value_after(process->files->status, "\nUid:"), 1), never).value_or(0));
    apply_status(*process, process->files->status, process->files->wchan);
    classify(*process, process->files->cmdline, true);
    if (parent == nullptr) continue;
    (parent->children++ == 0 ? parent->first_child : parent->youngest_child->next_sibling) = process;
    parent->youngest_child = process;
  }
  tree_.cut_to(kept);
}

// With no `before`, since the process began.
void Answer::measure(Waiter& process, const ProcessFiles* before) const {
  constexpr Micros shortest = 100 * millisecond;  // CPU time comes in steps of a tenth of this
  constexpr Micros pause_of_the_active = 40 * millisecond;
  Facts was;
  if (before != nullptr) {
    was = {parse_stat(before->stat).value_or(ProcStat{})};
    apply_status(was, before->status, "");
  }
  const Micros time = std::max(capture_.taken_at - (before != nullptr ? capture_.began_at : process.started), shortest);
  process.cpu_percent =
      static_cast<int>(std::clamp<Micros>((process.cpu_time - was.cpu_time) / (time / 100), 0, 99999));
  process.wake_ups = before != nullptr ? static_cast<int>((process.sleeps - was.sleeps) % (1U << 30U)) : 0;
  process.is_active = process.wake_ups >= time / pause_of_the_active;
}

// Of equals the youngest, which is what its script waits for. An exec session counts only where the container itself
// just passes time, as a CI agent's does.
void Answer::choose_cause() {
  for (const Waiter* process : tree_) {
    if (process->is_by_exec() || is_housekeeping(*process)) continue;
    if (cause_ == nullptr || process->kind >= cause_->kind) cause_ = process;
  }
  if (cause_ == nullptr || cause_->kind > WaitKind::sleep) return;
  for (const Waiter* process : tree_) {
    if (process->is_by_exec() && may_be_cause_by_exec(*process) && process->kind >= cause_->kind) cause_ = process;
  }
}

}  // namespace podinit
