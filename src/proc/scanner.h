// Reads /proc into the table.
#pragma once

#include "os/pages.h"
#include "proc/table.h"

namespace podinit {

class ProcessScanner {
 public:
  // Sets room aside for the stand-ins, so that a stop works even with no memory to be had.
  Result<> prepare(ProcessTable& table);

  // Where /proc is missing, another namespace's or unreadable, or hides the command or all who are left,
  // the table gets stand-ins.
  void scan(ProcessTable& table, Pid command_group, bool command_runs, Scope scope);

  // Reads one process again. False if it has ended.
  static bool refresh(Process& process);

 private:
  static constexpr std::size_t most_processes = 65536;

  bool provide_storage(ProcessTable& table);

  Pages storage_;
  bool has_room_ = false;  // for more than the stand-ins
};

}  // namespace podinit
