// The records of all processes from scan to scan, parents first. One that has ended is kept while a descendant lives.
#pragma once

#include "base/hash_table.h"
#include "stop/rules.h"

namespace podinit {

class Memory {
 public:
  explicit Memory(Identity self) : table_{self} {}

  static constexpr std::size_t storage_size(std::size_t processes) {
    return processes * (sizeof(Process) + 2 * sizeof(void*) + 2 * sizeof(Record) + 8 * sizeof(Slot));
  }
  void use_storage(std::span<std::byte> storage);
  // For a new run of the command.
  void forget();

  // After a scan of the table. Records are met, and surveyed, once the stop has begun.
  void take_in(Terms& terms);
  // Between scans: `facts` is null for a process that has ended.
  static void update(Record& record, const Facts* facts, Micros now);
  // Signal 0 notes its turn alone.
  void note_sent(Record& record, int signal, Micros now);
  // Marks the descendants of podinit that were started since `launched_at`.
  void note_leftovers(Micros launched_at);

  [[nodiscard]] ProcessTable& table() { return table_; }
  [[nodiscard]] const ProcessTable& table() const { return table_; }
  [[nodiscard]] const Vector<Record>& records() const { return records_; }
  // Of a process in the last scan.
  [[nodiscard]] Record* find(Pid pid) const { return table_.find(pid) != nullptr ? of(*table_.find(pid)) : nullptr; }
  // Also of one that has just ended. It looks through all the records.
  [[nodiscard]] const Record* recall(Pid pid) const;

 private:
  using Slot = HashTable<Mark>::Slot;

  [[nodiscard]] Record*& of(const Process& process) const;
  void drop_ended(Micros by);
  [[nodiscard]] bool was_there_at_request(const Facts& process, const Terms& terms) const;
  void meet(Record& record, const Record* kin, const Terms& terms) const;

  ProcessTable table_;
  Vector<Record> records_;
  std::span<Record*> index_;  // by place in the table
  std::span<Slot> slots_;
  Micros taken_in_at_ = 0;
  Pid unread_up_to_ = 0;      // the last scan's `last_pid`
  bool has_met_ = false;      // anyone, in this stop
  bool is_answered_ = false;  // a process that outlives the signal has had its turn
};

}  // namespace podinit
