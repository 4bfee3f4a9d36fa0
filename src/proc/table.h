// The processes that are podinit's concern, as of the last look, and what it has done to each.
// As PID 1 that is everyone; otherwise, its descendants.
#pragma once

#include <span>

#include "base/vector.h"
#include "proc/process.h"

namespace podinit {

struct Identity {
  Pid pid = 0;
  Pid group = 0;

  [[nodiscard]] bool is_init() const { return pid == 1; }
};

struct Group {
  Pid id = 0;
  // Kept for as long as the group has members.
  bool swept = false;  // told by one kill(-id), which reached members that no look had shown too
  Micros told_at = never;
  bool leftover = false;
  // Of one look.
  bool whole = true;  // one kill(-id) would reach nobody but podinit's concern
  bool chosen = false;
  bool partly_told = false;
};

enum class Origin : std::uint8_t {
  unknown,
  descendant,
  exec_session,  // came in by `docker exec`, or descends from one that did
  unrelated,
};

// What is carried from one look to the next.
struct History {
  Micros told_at = never;
  Micros due_at = never;           // when a late orphan is to be told
  Micros jobs_told_at = never;     // of a sheltering shell
  std::uint8_t looks = 0;          // how many have shown it, up to 2
  std::uint8_t parent_missed = 0;  // in how many looks running, up to 2
  Origin known_origin = Origin::unknown;
  bool was_deaf = false;  // ignored SIGTERM when it was told
  bool may_save = false;  // has been seen to catch SIGTERM
  bool got_quit = false;
  bool presumed_told = false;  // by a SIGQUIT or a Ctrl-C, which need not mean a stop to it
  bool hang_up_put_off = false;
  bool hung_up = false;
  bool late = false;      // born after its group was told
  bool met = false;       // by a round of the drain
  bool newcomer = false;  // late, or first seen after the others were told
  bool killed = false;
  bool leftover = false;  // of the command's last run, as opposed to someone's who is debugging
};

struct Process : ProcStat, History {
  // Of one look.
  Process* above = nullptr;  // its parent, unless that is podinit or out of sight
  Group* in_group = nullptr;
  Origin origin = Origin::unknown;
  bool sheltering = false;  // see stop/shells.h

  [[nodiscard]] bool told() const { return told_at != never; }
  [[nodiscard]] bool deaf() const { return no_permission || (told() ? was_deaf : ignores(SIGTERM)); }
  // SIGTERM would end this one, and so has to wait.
  [[nodiscard]] bool waits_for_jobs() const { return sheltering && shell == Shell::script; }
  // A parent that one look missed may have died during that look: the next one settles it.
  [[nodiscard]] bool orphan() const { return above == nullptr && parent_missed != 1; }
};

// What the kernel tells with no /proc.
struct Presence {
  bool children = false;
  bool group = false;  // the command's has members
  bool anyone = false;
};

class ProcessTable {
 public:
  explicit ProcessTable(Identity self) : self_(self) {}

  // Each span is used as two halves, for this look and the last. With no storage there are only blind looks.
  void use_storage(std::span<Process> processes, std::span<Group> groups);
  [[nodiscard]] bool has_storage() const { return current_.capacity() > 0; }

  // A look at /proc: begin, add in the order of pids, then finish, or abandon if the list is incomplete.
  void begin();
  void add(const ProcStat& stat);
  void finish();
  void abandon();
  // A look without /proc. What is known of each process is kept for the next one with it.
  void scan_without_proc() { has_proc_ = false; }

  [[nodiscard]] bool has_proc() const { return has_proc_; }
  [[nodiscard]] bool truncated() const { return truncated_; }
  [[nodiscard]] Identity self() const { return self_; }
  [[nodiscard]] std::span<Process> processes() const { return {current_.begin(), has_proc_ ? current_.size() : 0}; }
  [[nodiscard]] std::span<Group> groups() const { return {groups_.begin(), has_proc_ ? groups_.size() : 0}; }
  [[nodiscard]] Process* find(Pid pid) const;
  [[nodiscard]] Group* find_group(Pid id) const;

  // Records a kill(-id) made blind, or with `everyone` a kill(-1), so that later looks tell nobody twice.
  static constexpr Pid everyone = -1;
  void note_blind_sweep(Pid id, Micros now);
  [[nodiscard]] bool anyone_told_outside(Pid group) const;

  // Notes as leftovers the descendants of podinit that were started since `launched_at`. Needs a fresh look.
  void note_leftovers(Micros launched_at);
  // While narrowed, looks show only the leftovers and what has come of them.
  void narrow(bool to_leftovers) { narrowed_ = to_leftovers; }
  [[nodiscard]] bool narrowed() const { return narrowed_; }

  Presence presence;

 private:
  void link_parents();
  void resolve_origin(Process& process) const;
  void inherit_leftover(Process& process) const;
  void collect_groups();
  void drop_strangers();
  void judge_arrival(Process& process) const;

  Identity self_;
  Vector<Process> current_;
  Vector<Process> previous_;
  Vector<Group> groups_;
  Vector<Group> previous_groups_;
  std::size_t merged_ = 0;  // how many of previous_ lie behind the pid last added
  Group blind_group_;
  Micros everyone_told_at_ = never;
  bool has_proc_ = false;
  bool truncated_ = false;
  bool narrowed_ = false;
};

}  // namespace podinit
