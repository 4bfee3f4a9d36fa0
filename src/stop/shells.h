// Shells whose end brings SIGHUP on their jobs. An interactive one passes its own on, and when one that leads a
// terminal's session ends, the kernel sends it. Such a shell shelters the processes below it that catch SIGTERM: they
// are told first, and it is ended once they are gone or have had their time.
#pragma once

#include "config/config.h"
#include "run/actions.h"

namespace podinit {

class Shells {
 public:
  Shells(const Config& config, ProcessTable& table, Actions& out) : config_(config), table_(table), out_(out) {}

  // On a fresh look: sets `sheltering`, and tells any program that a waiting shell has executed in its own place.
  // Told members of `patient_group`, unless that is 0, have no limit.
  void survey(Pid patient_group, Micros now);

  // SIGTERM to a sheltering shell's jobs, once.
  void tell_jobs(Process& shell, Micros now);

  // For an interactive shell: tells its jobs while it shelters any, and then sends it SIGHUP, once.
  void hang_up(Process& shell, Micros now);

 private:
  void tell_successors(Micros now);
  void tell_job(Process& job, Micros now);

  const Config& config_;
  ProcessTable& table_;
  Actions& out_;
};

}  // namespace podinit
