// The file whose text Kubernetes shows as the reason for a container's end. It is a mounted file, and the command may
// write to it too, so podinit works in place and leaves the command's text as it is.
#pragma once

#include <cstdint>

#include "base/text.h"
#include "os/file.h"
#include "os/pages.h"

namespace podinit {

inline constexpr std::size_t longest_termination_message = 1024;  // with both its line ends

class TerminationLog {
 public:
  // Adds one line. `path` is empty for the default file, which is never created.
  Result<> append(Str path, Str message);
  // Removes the last line that was added, unless the command has written over it.
  void take_back(Str path);

 private:
  Pages line_;
  std::int64_t offset_ = 0;  // of that line
};

}  // namespace podinit
