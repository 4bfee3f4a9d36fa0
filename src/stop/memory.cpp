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
  is_answered_ = false;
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
  if (facts->program == Program::unknown && was.name == facts->name) record.seen.program = was.program;
  if (was.caught != facts->caught) record.masks_changed_at = now;
  record.still = was.state == 'S' && facts->state == 'S' && was.sleeps == facts->sleeps;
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

void Memory::take_in(Terms& terms) {
  drop_ended(taken_in_at_);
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
  taken_in_at_ = terms.now;
  unread_up_to_ = table_.last_pid;
  has_met_ = terms.work.begins_at != never;
  if (!has_met_ || records_.empty()) return;
  survey(records_, terms, {slots_, 3 * records_.size()});
  for (Record& record : records_) {
    record.input_ended_at = record.standing.fed ? never : std::min(record.input_ended_at, terms.now);
  }
}

// The scan at the request may have read the command's tree alone. Start times are too coarse to tell who else was
// there.
bool Memory::was_there_at_request(const Facts& process, const Terms& terms) const {
  if (!has_met_ || unread_up_to_ == 0) return !has_met_;
  return process.started + start_time_step <= terms.work.begins_at ||
         (process.pid <= unread_up_to_ && process.started <= taken_in_at_);
}

void Memory::meet(Record& record, const Record* kin, const Terms& terms) const {
  const Record* parent = record.parent;
  record.met_at = terms.now;
  record.at_first = record.seen;
  record.at_request = was_there_at_request(record.seen, terms);
  record.first_group = parent != nullptr ? parent->first_group : record.seen.group;
  record.by_exec = parent != nullptr ? parent->by_exec : record.seen.parent_pid == 0;
  record.on_terminal = record.by_exec && (record.seen.has_terminal || (parent != nullptr && parent->on_terminal));
  if (record.at_request) {
    record.is_work = parent != nullptr ? parent->is_work : begins_work(record.seen, terms);
    return;
  }
  const bool is_new_session =
      parent != nullptr ? !parent->late && !parent->at_request && parent->met_at == terms.now : record.by_exec;
  const bool work_goes_on = !terms.in_hold() && terms.bystanders.begins_at == never;
  record.is_work = kin != nullptr ? kin->is_work : work_goes_on && !is_new_session;
  // Until someone outlives the signal, nothing can be clean-up.
  record.late = is_answered_ && !is_new_session;
}

void Memory::note_sent(Record& record, int signal, Micros now) {
  const bool hangs_up = signal == SIGHUP && record.seen.is_interactive();
  const bool dies_of_it = signal != 0 && !record.handled(signal) && !record.discards(signal) &&
                          !record.seen.no_permission && !record.seen.is_interactive();
  is_answered_ = is_answered_ || !dies_of_it;
  if (hangs_up) record.hung_up_at = now;
  record.turn_at = std::min(record.turn_at, now);
  record.resumed = false;
  // What an interactive shell executes next is still to have the signal.
  if (signal == 0 || (record.seen.is_interactive() && !hangs_up) || has_signal(record.sent, signal)) return;
  record.at_signal = record.seen;
  record.signalled_at = now;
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
