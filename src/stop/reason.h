// Why a process gets its signal now, or has had none so far.
#pragma once

#include <cstdint>

namespace podinit {

enum class Reason : std::uint8_t {
  command,         // rule 1
  left_to_parent,  // rule 2
  after_the_work,  // rules 3 and 4
  parent_ended,    // rule 4, as are the next five
  exec_session,
  log_filter,
  serves_foreground,
  passed_on,
  started_late,
  idler_behind_trap,  // rule 5, as are the next three
  server_behind_trap,
  job_behind_trap,
  only_idlers_left,
  whole_group,  // by an option, as is the next
  last_call,
  terminal,
  settling,
  has_had_it,
};

// The same in a log line, in `ctl status` and in the timeline of --test-stop.
const char* words_for(Reason reason);

}  // namespace podinit
