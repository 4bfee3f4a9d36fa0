// Reads /proc into the table.
#pragma once

#include "os/pages.h"
#include "proc/table.h"

namespace podinit {

class ProcessScanner {
 public:
  static constexpr std::size_t most_processes = 65536;

  // Where /proc is missing, another namespace's or unreadable, or hides the command or all who are left,
  // the table gets stand-ins.
  void scan(ProcessTable& table, Pid command_group, bool command_runs);

  // Reads one process again. False if it has ended.
  static bool refresh(Process& process);

 private:
  bool provide_storage(ProcessTable& table);

  Pages storage_;
  // For the stand-ins, where no memory is to be had. Left unset, so that it costs nothing until then.
  alignas(Process) std::array<std::byte, ProcessTable::storage_size(ProcessTable::most_stand_ins)> spare_;
  bool uses_spare_ = false;
};

}  // namespace podinit
