// Looks at /proc, and fills the census.
#pragma once

#include "os/pages.h"
#include "proc/census.h"

namespace podinit {

class ProcessScanner {
 public:
  static constexpr std::size_t most_processes = 65536;

  // Where /proc is missing, another namespace's or unreadable, the look is a blind one.
  // Without `every_shell`, scripts that go by a name of their own are not recognised as shells.
  void look(Census& census, Pid command_group, bool every_shell);

 private:
  bool provide_storage(Census& census);

  Pages processes_;
  Pages groups_;
};

}  // namespace podinit
