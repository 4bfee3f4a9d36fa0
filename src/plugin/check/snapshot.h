// A container's processes at one moment, from the text of their files in /proc.
#pragma once

#include <array>
#include <optional>

#include "plugin/util/text.h"
#include "proc/process.h"

namespace plugin {

// That text is one run of cat over `separator_file` and /proc/self/stat, and then, for each process, each of
// `process_files` after the separator again. No name or argument holds the separator's line by chance.
inline constexpr const char* separator_file = "/proc/sys/kernel/random/boot_id";
inline constexpr std::array process_files{"stat", "status", "wchan", "cmdline", "task/PID/children"};

struct Seen : podinit::Facts {
  Words arguments;  // may hold secrets: never to be shown
  std::vector<podinit::Pid> child_pids;
  podinit::Micros age = 0;
  bool shows_masks = false;  // not under gVisor
  bool hides_wait = false;   // it sleeps, and the kernel does not tell us in which call

  [[nodiscard]] std::string shown_name() const { return printable(name.data()); }
};

struct Snapshot {
  std::vector<Seen> processes;  // oldest first
  bool is_partial = false;      // there may be others
  bool has_shell = false;
  std::string why_unread;  // if there are none

  // Passes over a process that has ended, and whatever else makes no sense.
  void add(const std::string& text);
  // The one that the runtime signals. Where the container shares a PID namespace, that is not PID 1. Null if unseen.
  [[nodiscard]] const Seen* first(bool shares_pids) const;
  [[nodiscard]] const Seen* find(podinit::Pid pid) const;
  // Oldest first.
  [[nodiscard]] std::vector<const Seen*> children_of(const Seen& parent) const;
};

}  // namespace plugin
