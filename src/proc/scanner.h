// Looks at /proc, and fills the table.
#pragma once

#include "os/pages.h"
#include "proc/table.h"

namespace podinit {

class ProcessScanner {
 public:
  static constexpr std::size_t most_processes = 65536;

  // Where /proc is missing, another namespace's or unreadable, the look is a blind one.
  // Without `every_shell`, scripts that go by a name of their own are not recognised as shells.
  void scan(ProcessTable& table, Pid command_group, bool every_shell);

 private:
  bool provide_storage(ProcessTable& table);

  Pages processes_;
  Pages groups_;
};

}  // namespace podinit
