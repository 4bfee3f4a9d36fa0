// The rules of a stop, as functions of one process: which signal it gets next and when, and how long it may take.
#pragma once

#include "config/config.h"
#include "proc/table.h"

namespace podinit {

// The time to end unasked, for what a command leaves and for a log filter whose input has ended.
inline constexpr Micros linger = 100 * millisecond;

// The work and the bystanders are stopped by the same rules, each from its own moment.
struct Side {
  Micros begins_at = never;
  Micros head_start = 0;
  int signal = SIGTERM;
  Micros originals_gone_at = never;  // since when all its processes were born after the request, or ignore SIGTERM
};

enum class Work : std::uint8_t { command, exec_sessions, descendants };

struct Stop {
  const Config* config;
  Work work_is = Work::command;
  Pid command = 0;  // until it is reaped
  Pid group = 0;    // the command's, while that has members
  Side work = {};
  Side bystanders = {};
  bool no_deadline = false;           // a request has come, so the work may take its time
  bool no_deadline_for_left = false;  // and by --wait-all, so may every descendant
  bool saving = false;                // someone who may start processes in answer has been signalled
  Micros now = 0;

  [[nodiscard]] bool in_group(const Process& process) const { return group != 0 && process.group == group; }
  [[nodiscard]] const Side& side_of(const Process& process) const {
    return process.role == Role::work ? work : bystanders;
  }
};

struct Step {
  Micros at = never;
  int signal = 0;  // 0 defers it
  bool by_head_start = false;
};

Step next_step(const Process& process, const Stop& stop);

// When it has had its time: `never` for no limit, and 0 where another process's limit covers it.
Micros limit_of(const Process& process, const Stop& stop);
bool has_no_deadline(const Process& process, const Stop& stop);

// By what it showed before it was signalled.
bool ignores(const Process& process, int signal);
// Between fork and exec a child still has its parent's handler, and would swallow the signal.
bool is_forking(const Process& process, Micros now);

}  // namespace podinit
