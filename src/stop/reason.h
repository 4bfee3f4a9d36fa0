// Why a process gets its signal now, or has had none so far.
#pragma once

#include <cstdint>

namespace podinit {

enum class Reason : std::uint8_t {
  after_the_work,
  has_had_it,
  command,
  passed_on,
  work_of_stopping,
  left_behind,
  log_filter,
  parent_ended,
  exec_session,
  parent_ignores,
  serves_foreground,
  may_have_had_it,
  idler_behind_trap,
  server_behind_trap,
  idler,
  job_behind_trap,
  left_to_parent,
  head_start_ended,
  last_call,
  whole_group,
  further_request,
  interactive_shell,
  jobs_are_saving,
  after_its_parent,
  settling,
};

// The same in a log line, in `ctl status` and in the timeline of --test-stop.
const char* words_for(Reason reason);

}  // namespace podinit
