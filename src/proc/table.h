// The processes that are podinit's concern, as of the last scan, and what it has done to each.
// As PID 1 that is everyone; otherwise, its descendants.
#pragma once

#include <span>

#include "base/hash_table.h"
#include "base/vector.h"
#include "proc/process.h"

namespace podinit {

inline constexpr Pid everyone = -1;  // as for kill(2)

struct Identity {
  Pid pid = 0;
  Pid group = 0;

  [[nodiscard]] bool is_init() const { return pid == 1; }
};

enum class Origin : std::uint8_t {
  unknown,
  descendant,
  exec_session,  // came in by `docker exec`, or descends from one that did
  unrelated,
};

// How much a scan reads. `work` is the running command, the orphans in its group, and all that descends from those.
// podinit's other children are then listed as `unread`, and the rest not at all.
enum class Scope : std::uint8_t { all, work };

enum class Role : std::uint8_t { unassigned, work, bystander };

// A new process takes this from its parent or, as an orphan, from its group.
struct Lineage {
  Role role = Role::unassigned;
  bool leftover = false;  // of the command's last run, as opposed to someone's who is debugging
};

enum class StopState : std::uint8_t {
  untouched,
  deferred,  // its turn has come, and so its children's; the signal that will end it has not
  signalled,
  killed,
};

// What a stop knows of a process. stop/ writes it; the table only carries it over, or clears it.
struct StopRecord {
  StopState stop = StopState::untouched;
  int sent = 0;            // the last signal; 0 if podinit has sent none
  Micros sent_at = never;  // or when it was deferred
  Micros hung_up_at = never;
  Micros orphaned_at = never;
  Micros input_ended_at = 0;     // `never` while others write to its stdin
  SignalSet handled_before = 0;  // as of before its signal, since a program may answer that by changing them
  SignalSet ignored_before = 0;
  Pid job_of = 0;       // the nearest interactive shell that it has had above it
  Pid killpg_sent = 0;  // the group with which it was signalled
  bool surveyed = false;
  bool born_after_request = false;
  bool bounded = false;     // started by a process that ignores SIGTERM, or too late to be the work of stopping
  bool main_group = false;  // of an exec session, a daemon or whatever else stands where the command would
  bool writer_signalled = false;
  bool resumed = false;  // since its last signal
  bool got_quit = false;
};

struct Process : ProcStat, ProcDetails, Lineage, StopRecord {
  Origin known_origin = Origin::unknown;  // from the last scan
  std::uint8_t parent_missed = 0;         // in how many scans running, up to 2

  // Of one scan.
  Process* parent = nullptr;  // null if that is podinit, or out of sight
  Process* first_child = nullptr;
  Process* next_sibling = nullptr;
  Origin origin = Origin::unknown;
  bool is_new = false;
  bool executed = false;  // another program, since the last scan
  bool ended = false;     // since this one
  bool waits_for_jobs = false;
  Micros jobs_limit = 0;            // the longest time that a process below it has for saving
  std::array<StreamId, 2> feeds{};  // the outputs on which a reader waits for it
  bool feeds_ancestor = false;
  bool in_cycle = false;

  // A parent that one scan missed may have died during that scan: the next one settles it.
  [[nodiscard]] bool orphan() const { return parent == nullptr ? parent_missed != 1 : parent->ended; }
  void update(const ProcStat& stat);
};

// Calls `visit` for `top` and all below it, parents first. Where that returns false, it goes no deeper.
template <class Visit>
void walk(Process& top, Visit visit) {
  for (Process* at = &top;;) {
    if (visit(*at) && at->first_child != nullptr) {
      at = at->first_child;
      continue;
    }
    while (at != &top && at->next_sibling == nullptr) at = at->parent;
    if (at == &top) return;
    at = at->next_sibling;
  }
}

// What the kernel tells with no /proc.
struct Presence {
  Pid command = 0;  // until it is reaped
  Pid group = 0;    // the command's, while that has members
  bool children = false;
  bool anyone = false;
};

// The processes that have a pipe as stdin, stdout or stderr.
struct PipeEnds {
  int writers = 0;
  int readers_in_cycle = 0;
  int writers_in_cycle = 0;
  bool writer_signalled = false;
};

class ProcessTable {
  using GroupSlot = HashTable<Lineage>::Slot;
  using PipeSlot = HashTable<PipeEnds>::Slot;

 public:
  static constexpr std::size_t most_stand_ins = 3;
  static constexpr std::size_t storage_size(std::size_t processes) {
    return processes * (2 * sizeof(Process) + 2 * sizeof(GroupSlot) + 4 * sizeof(PipeSlot));
  }

  explicit ProcessTable(Identity self) : self_(self) {}

  // Aligned for a Process.
  void use_storage(std::span<std::byte> storage);

  // A scan of /proc: begin, add in the order of pids, then finish, or abandon if the list is incomplete.
  void begin();
  void add(const ProcStat& stat);
  void finish(Presence presence, Pid command_group);
  void abandon();

  // A scan without /proc. The table then holds one stand-in for each address that kill(2) has, each the parent of the
  // next: the command, its group (-GROUP) and the rest (`everyone`; 0 outside PID 1, where they have no address).
  void scan_without_proc(Presence presence);
  // Once a stand-in has been signalled, /proc could not tell whom that has reached.
  [[nodiscard]] bool can_use_proc() const;

  [[nodiscard]] bool has_proc() const { return has_proc_; }
  [[nodiscard]] bool truncated() const { return has_proc_ && truncated_; }
  [[nodiscard]] Identity self() const { return self_; }
  [[nodiscard]] const Presence& presence() const { return presence_; }
  [[nodiscard]] std::span<Process> processes() const { return {current_.begin(), current_.size()}; }
  [[nodiscard]] Process* find(Pid pid) const;
  [[nodiscard]] HashTable<PipeEnds> empty_pipes() const { return {pipes_, 3 * current_.size()}; }
  // For a scan's own use, until it finishes.
  [[nodiscard]] std::span<ProcStat> scratch() const;

  template <class Visit>
  void for_each_parents_first(Visit visit) const {
    for (Process& top : current_) {
      if (top.parent == nullptr) walk(top, [&](Process& process) { return visit(process), true; });
    }
  }

  // Marks the descendants of podinit that were started since `launched_at`. Needs a fresh scan.
  void note_leftovers(Micros launched_at);
  // For a new run of the command.
  void forget_stop();

  // With more processes than this, a scan at every child's end would make a deep tree's stop quadratic.
  std::size_t most_for_frequent_scans = 64;

 private:
  void link_parents();
  void link_children();
  void resolve_origin(Process& process) const;
  void inherit();
  void add_stand_in(const ProcStat& stat, Origin origin);

  Identity self_;
  std::span<GroupSlot> groups_;
  std::span<PipeSlot> pipes_;
  Vector<Process> current_;
  Vector<Process> previous_;
  std::size_t merged_ = 0;  // how many of previous_ lie behind the pid last added
  Presence presence_;
  bool has_proc_ = false;
  bool truncated_ = false;
};

}  // namespace podinit
