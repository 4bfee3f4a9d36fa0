// All that can happen to the core.
#pragma once

#include "control/request.h"
#include "proc/process.h"
#include "wait/probe_result.h"

namespace podinit {

struct Event {
  enum class Kind : std::uint8_t {
    start,          // value: a signal that was already waiting, or 0
    time,           // Supervisor::deadline() has come
    signal,         // value: the signal
    launched,       // value: the command's pid
    launch_failed,  // value: the exit status for that
    ended,          // the command was reaped; value: its exit status, 128+N after signal N
    suspended,      // the command stopped; value: the signal
    orphan_ended,   // another child was reaped; value: its pid, with `status`
    reaped,         // some children were reaped; value: whether any child is left
    scanned,
    probed,          // an attempt has ended; value: the target's index
    hold_file_read,  // value: its HoldSet
    out_of_time,     // podinit is to do what the runtime does at the end of the grace period
    verb,            // one that RunState::accepts; value: the code for `exit`
  };

  Kind kind;
  int value = 0;
  bool had_terminal = false;   // with `ended` and `suspended`
  bool from_terminal = false;  // with `signal`: a key or a resize
  bool from_outside = false;   // with `signal`: from outside the PID namespace
  int status = 0;
  Verb verb = Verb::status;
  const ProbeResult* result = nullptr;  // with `probed`
};

}  // namespace podinit
