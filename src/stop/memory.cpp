#include "stop/memory.h"

#include <utility>

namespace podinit {
namespace {

bool begins_work(const Facts& top, const Terms& terms) {
  switch (terms.work_is) {
    case Work::command: return top.pid == terms.command;
    case Work::command_group: return terms.group != 0 && top.group == terms.group;
    case Work::exec_sessions: return top.origin == Origin::exec_session;
    case Work::descendants: break;
  }
  return top.origin == Origin::descendant;
}

}  // namespace

void Memory::use_storage(std::span<std::byte> storage) {
  const std::size_t count = storage.size() / storage_size(1);
  table_.by_pid = Vector(carve<Process>(storage, count));
  table_.tree = Vector(carve<Process*>(storage, count));
  index_ = carve<Record*>(storage, count);
  records_ = Vector(carve<Record>(storage, 2 * count));
  slots_ = carve<Slot>(storage, 8 * count);
}

void Memory::forget() {
  records_.cut_to(0);
  table_.begin({});
  has_met_ = false;
  answered_ = {};
}

Record*& Memory::of(const Process& process) const {
  return index_[static_cast<std::size_t>(&process - table_.by_pid.begin())];
}

const Record* Memory::recall(Pid pid) const {
  for (const Record* record = records_.end(); record != records_.begin();) {
    if ((--record)->seen.pid == pid) return record;
  }
  return nullptr;
}

void Memory::update(Record& record, const Facts* facts, Micros now) {
  if (facts == nullptr) record.ended_at = std::min(record.ended_at, now);
  if (facts == nullptr) return;
  const Facts was = std::exchange(record.seen, *facts);
  const bool executed = was.name != facts->name || (was.forked && !facts->forked);
  if (facts->program == Program::unknown && !executed) record.seen.program = was.program;
  if (was.caught != facts->caught) record.masks_changed_at = now;
  const bool is_another = executed || was.program != record.seen.program || is_forking(was, record.seen_at);
  if (is_another && (record.sent & ~record.before.ignored) == 0) {  // a signal that it ignored has not reached it
    record.before = record.seen;
    record.before.ignored |= record.sent;
  }
  if (record.sent == 0) record.before.caught |= facts->caught;
  if (record.sent == 0) record.before.ignored &= facts->ignored;
  if (!record.had_turn()) record.before.waits_at = facts->waits_at;
  record.seen_at = now;
}

void Memory::drop_ended(Micros by) {
  for (Record* record = records_.end(); record != records_.begin();) {
    if ((--record)->ended_at > by) record->moves_to = record;
    if (record->moves_to != nullptr && record->parent != nullptr) record->parent->moves_to = record->parent;
  }
  std::size_t kept = 0;
  for (Record& record : records_) {
    if (record.moves_to != nullptr) record.moves_to = &records_[kept++];
    if (record.parent != nullptr) record.parent = record.parent->moves_to;
  }
  for (Record& record : records_) {
    Record* place = std::exchange(record.moves_to, nullptr);
    if (place != nullptr && place != &record) *place = record;
  }
  records_.cut_to(kept);
}

void Memory::take_in(const Terms& terms) {
  drop_ended(std::exchange(taken_in_at_, terms.now));
  std::ranges::fill(index_.first(table_.by_pid.size()), nullptr);
  // An orphan's parent may never have been seen, so it goes by its group as of the last scan: by the work, if any.
  HashTable<Mark> groups(slots_, records_.size() + table_.tree.size());
  const auto member_of = [&](Pid group) -> const Record*& { return groups[static_cast<StreamId>(group) + 1].member; };
  for (Record& record : records_) {
    if (member_of(record.seen.group) == nullptr || record.is_work) member_of(record.seen.group) = &record;
    const Process* process = table_.find(record.seen.pid);
    const bool lives = record.lives() && process != nullptr && process->started == record.seen.started;
    update(record, lives ? process : nullptr, terms.now);
    if (lives) of(*process) = &record;
  }
  for (const Process* process : table_.tree) {
    Record* parent = process->parent != nullptr ? of(*process->parent) : nullptr;
    const Record* kin = parent != nullptr || process->parent_pid == 0 ? parent : member_of(process->group);
    if (of(*process) == nullptr &&
        records_.push({*process, parent, terms.now, never, kin != nullptr && kin->leftover})) {
      of(*process) = records_.end() - 1;
    }
    if (of(*process) == nullptr) continue;
    Record& record = *of(*process);
    // Another subreaper may have adopted it. Who was its parent before the stop is of no account.
    if (parent < &record && (parent != nullptr || !has_met_)) record.parent = parent;
    if (terms.work.begins_at != never && record.met_at == never) meet(record, kin, terms);
    if (parent != nullptr && !parent->had_turn()) record.foreground = process->foreground;
  }
  has_met_ = terms.work.begins_at != never;
  if (!has_met_ || records_.empty()) return;
  survey(records_, terms, {slots_, 3 * records_.size()});
  for (Record& record : records_) {
    record.input_ended_at = record.standing.fed ? never : std::min(record.input_ended_at, terms.now);
  }
}

void Memory::meet(Record& record, const Record* kin, const Terms& terms) const {
  const Record* parent = record.parent;
  const bool comes_by_exec =
      parent != nullptr ? !parent->late && parent->met_at == terms.now : record.seen.parent_pid == 0;
  const bool work_goes_on = !terms.in_hold() && terms.bystanders.begins_at == never;
  record.is_work = has_met_ ? work_goes_on && !comes_by_exec : begins_work(record.seen, terms);
  if (kin != nullptr && (has_met_ || kin == parent)) record.is_work = kin->is_work;
  // Until someone outlives the signal, nothing can be the work of stopping. Nor is a new exec session.
  record.late = answered_[record.is_work ? 1 : 0] && !comes_by_exec;
  record.first_group = parent != nullptr ? parent->first_group : record.seen.group;
  record.met_at = terms.now;
  record.before = record.seen;
}

void Memory::note_sent(Record& record, int signal, Micros now) {
  const bool hangs_up = signal == SIGHUP && record.seen.is_interactive();
  const bool outlives_it = signal == 0 || record.handled(signal) || cannot_get(record, signal);
  if (outlives_it) answered_[record.is_work ? 1 : 0] = true;
  if (hangs_up) record.hung_up_at = now;
  record.turn_at = std::min(record.turn_at, now);
  record.resumed = false;
  // What an interactive shell executes next is still to have the signal.
  if (signal == 0 || (record.seen.is_interactive() && !hangs_up && signal != SIGKILL)) return;
  if (!has_signal(record.sent, signal) && signal != SIGKILL) record.signalled_at = now;
  if (record.discards(signal)) record.before.ignored |= signal_bit(signal);
  record.sent |= signal_bit(signal);
}

void Memory::note_leftovers(Micros launched_at) {
  for (Record& record : records_) {
    // An exec session's orphans come to podinit too, and are still that session's.
    const Process* leader = table_.find(record.seen.session);
    const bool of_session = leader != nullptr && leader->origin == Origin::exec_session;
    // An older gVisor gives every start time as 0.
    const bool since_launch = record.seen.started == 0 || record.seen.started + start_time_step > launched_at;
    record.leftover = !record.orphan() ? record.parent->leftover
                                       : record.seen.origin == Origin::descendant && !of_session && since_launch;
  }
}

}  // namespace podinit
