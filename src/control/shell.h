// A debug shell: what podinit tells `ctl shell` about the command, and which shell to run.
#pragma once

#include "base/text.h"
#include "launch/spawn.h"
#include "os/environment.h"

namespace podinit {

// The reply to `shell` and `run` is this, the filter, and then the directory, the command's words and its variables,
// each ending in a NUL.
struct ShellHeader {
  CapSet surplus = 0;  // what podinit holds and the command does not
  std::uint64_t filter_size = 0;
  std::uint64_t word_count = 0;  // none for `shell`
};

// The image's shell or, failing that, podinit-shell. The shell's PATH gains a folder with podinit, and podinit-shell's.
class DebugShell {
 public:
  // Sets the launch's arguments and environment, which last as long as this does. False if there is no shell.
  [[nodiscard]] bool prepare(Launch& launch, char* script = nullptr);
  // For a given command that the image does not have. The launch needs two spare slots.
  void use_applet_if_missing(Launch& launch);

 private:
  bool find_in_image(char** environment);

  FixedText<256> path_;
  std::array<char*, 6> slots_{};
  ChangedEnvironment environment_;
};

void explain_missing_shell(Text& out);

}  // namespace podinit
