// One scan of /proc. Whoever scans fills it, and nobody else changes it.
#pragma once

#include "base/vector.h"
#include "proc/process.h"

namespace podinit {

inline constexpr Pid everyone = -1;  // as for kill(2)

struct Identity {
  Pid pid = 0;
  Pid group = 0;

  [[nodiscard]] bool is_init() const { return pid == 1; }
};

struct Process : Facts {
  Process* parent = nullptr;  // null if that is podinit, or out of sight
  const Process* youngest_child = nullptr;
};

// What the kernel tells with no /proc.
struct Presence {
  Pid command = 0;  // until it is reaped
  Pid group = 0;    // the command's, while that has members
  bool children = false;
  bool anyone = false;
};

// None: /proc is missing, another namespace's or unreadable. Partial: it hides the command, or all who are left.
enum class Sight : std::uint8_t { none, partial, whole };

// What a scan is to read.
struct Scope {
  bool command_alone = false;  // and its descendants, where /proc can show them apart from the rest
  bool listeners = false;
  bool outputs = false;  // even where nobody's stdin is a pipe or a file
};

struct ProcessTable {
  Identity self;
  Pid helper = 0;  // a child of podinit's own, which no scan lists
  Presence presence;
  Sight sight = Sight::none;
  Pid last_pid = 0;  // if the scan has read the command's tree alone: the last that was given out before it
  Vector<Process> by_pid;
  Vector<Process*> tree;  // parents first: as PID 1 everyone, and otherwise podinit's descendants
  // With more processes than this, a scan at every child's end would make a deep tree's stop quadratic.
  std::size_t most_for_frequent_scans = 64;

  // A scan: begin, push onto by_pid, link, fill in the other facts of the tree, finish.
  void begin(Presence now);
  void link();
  void finish(Sight seen);

  [[nodiscard]] Process* find(Pid pid) const;
  [[nodiscard]] bool is_large() const { return tree.size() > most_for_frequent_scans; }
  [[nodiscard]] bool is_full() const { return by_pid.size() == by_pid.capacity(); }
};

// In scanner.cpp.
Presence find_presence(Identity self, Pid command_group, bool command_runs);
// With nobody left, as at the usual end of a run, /proc is never touched.
void scan_processes(ProcessTable& table, Presence presence, Scope scope);
// Reads a child of podinit again. False if it has ended.
bool read_again(Facts& child);

}  // namespace podinit
