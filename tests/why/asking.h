// Asks `podinit ctl why` in a container.
#pragma once

#include "process/scene.h"

namespace support {

// Before a command: it runs as a user that has no passwd entry and no capability.
inline const std::string as_stranger = "setpriv --reuid 31337 --regid 31337 --clear-groups ";

// Python with no shim before it.
inline const std::string python = "/usr/bin/python3";
std::string program_file(const std::string& name);

// Both answers for a container whose command runs as that user: root's without CAP_SYS_PTRACE, and the user's own.
class Askers {
 public:
  explicit Askers(const Container& container);
  // Empty if both end with this conclusion, and otherwise the one that does not.
  std::string unless_concluding(const std::string& pattern);

 private:
  Child root_;
  Child stranger_;
};

struct Scene {
  Container container;
  std::string conclusion;  // a regular expression for the last line
};

// Asks in all of them at once, until each has reached its wait.
void check_conclusions(const std::vector<Scene>& scenes);

}  // namespace support
