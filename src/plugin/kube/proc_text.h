// A container's /proc as read_proc brings it back, taken apart.
#pragma once

#include <array>
#include <map>
#include <memory>

#include "plugin/util/text.h"
#include "proc/capture.h"
#include "proc/process.h"

namespace plugin {

// An answer is what cat prints of many files, with `separator_file` before each and after the last. No name or argument
// holds that file's line by chance. The files are:
//   after a watch only: the line "watch", the reader's stat, the stat, status and cmdline of each process, and "now";
//   the lines of `ls -l` for the descriptors, "env PID" and an init's variables, and "partial" if some are left out;
//   `shared_files`; and `process_files` for each process.
inline constexpr const char* separator_file = "/proc/sys/kernel/random/boot_id";
inline constexpr std::array shared_files{"/proc/self/stat",    "/proc/self/net/tcp",  "/proc/self/net/tcp6",
                                         "/proc/self/net/udp", "/proc/self/net/udp6", "/proc/self/net/unix",
                                         "/proc/locks",        "/etc/resolv.conf",    "/proc/sys/kernel/arch"};
inline constexpr std::array process_files{"stat", "cmdline", "status", "wchan", "syscall", "task/PID/children"};

class ProcText {
 public:
  // Passes over a process that has ended, and whatever else makes no sense.
  void add(const std::string& answer);
  // It points into this.
  [[nodiscard]] podinit::Capture capture() const;
  [[nodiscard]] bool empty() const { return processes_.empty(); }

  std::map<podinit::Pid, std::vector<podinit::Pid>> children;  // only where the answer has that file
  std::map<podinit::Pid, Words> environments;                  // only the variables that an init reads
  bool is_partial = false;
  bool has_shell = false;
  bool lacks_tools = false;
  std::string why_unread;  // if it is empty

 private:
  struct Answer {
    std::string text;
    std::map<podinit::Pid, std::vector<podinit::Descriptor>> descriptors;
  };

  std::span<const podinit::Str> take_watch(std::span<const podinit::Str> sections);
  void take_lines(podinit::Str lines, Answer& answer);

  std::vector<std::shared_ptr<const Answer>> answers_;
  std::vector<podinit::ProcessFiles> processes_;
  std::vector<podinit::ProcessFiles> earlier_;
  podinit::Capture tables_;
};

}  // namespace plugin
