// What a person is told about a hold and by `ctl status`.
#pragma once

#include "control/state.h"
#include "os/log.h"
#include "stop/memory.h"
#include "wait/prober.h"

namespace podinit {

struct Status {
  const Config& config;
  RunState run;
  const Memory& memory;
  const Prober& prober;
  Str directory;
  Str failures;  // as they were logged
  Micros now;
  bool leaves_gaps = false;

  [[nodiscard]] std::span<char* const> command() const;
  // waiting, running, held, stopping or paused.
  [[nodiscard]] const char* state() const;

  // Never shows the command's arguments, which may hold secrets.
  void announce_hold(Log& log, bool has_prompt) const;

  void write_text(Text& out) const;
  void write_json(Text& out) const;
  void write_verbs(Text& out) const;

 private:
  void write_reason(Text& out) const;
  void write_reason_and_cause(Text& out) const;
  void write_sequel(Text& out) const;
  void write_unmet(Text& out, bool json) const;
  void write_tree(Text& out, std::span<Process* const> processes, const Process* parent, int depth) const;
  void write_gap(Text& out, Pid pid) const;
  [[nodiscard]] Micros time_left() const;
};

}  // namespace podinit
