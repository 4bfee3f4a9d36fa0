// A debug shell: what podinit tells `ctl shell` about the command, and which shell to run.
#pragma once

#include "base/text.h"
#include "launch/spawn.h"

namespace podinit {

// The reply to `shell` is this, the filter, and then the directory and each variable, each ending in a NUL.
struct ShellHeader {
  CapSet surplus = 0;  // what podinit holds and the command does not
  std::uint64_t filter_size = 0;
};

// The arguments for the image's shell, with the spare slot that a Launch needs.
class ShellArguments {
 public:
  // Null if the image has no shell.
  char** find(char** environment);

 private:
  FixedText<256> path_;
  std::array<char*, 4> slots_{};
};

// What stands for the pod's name and the container's in the lines that podinit suggests.
void add_host_name(Text& out);

void explain_missing_shell(Text& out);

}  // namespace podinit
