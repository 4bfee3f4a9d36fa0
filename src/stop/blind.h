// A stop with no /proc. kill(2) then has three addresses: the command, its group, and for PID 1 everyone.
// Each is signalled once the one before is gone, so that nobody gets the signal twice.
#pragma once

#include "stop/terms.h"

namespace podinit {

struct BlindStop {
  // The last signal that each address has had.
  int command_has = 0;
  int group_has = 0;
  int rest_has = 0;
  Micros last_at = 0;

  // Calls send(target, signal) with what is due, and returns when those who are left have had their time.
  template <class Send>
  Micros round(const Terms& terms, Identity self, Send send) {
    const auto send_once = [&](Pid target, int signal, int& has) {
      if (has == signal || has == SIGTERM || (has != 0 && signal != SIGTERM)) return;
      last_at = terms.now;
      if (target != everyone || self.is_init()) send(target, signal);
      has = signal;
    };
    if (terms.command_lives()) {
      if (command_has == 0) signal_command(terms, terms.work.signal, send);
      return never;
    }
    const bool is_patient = terms.waits_for_all() || terms.waits_for_descendants;
    const bool ends_with_group = terms.only_leftovers || terms.in_hold();
    if (terms.group != 0 && group_has != SIGKILL) {
      if (terms.seen_signal == 0) send_once(-terms.group, terms.work.signal, group_has);
      const Micros limit = is_patient || terms.waits_for_group ? never : terms.drain_from(last_at);
      if (terms.now < limit || terms.goes_by_deadline() || ends_with_group) return limit;
      send(-terms.group, group_has = SIGKILL);
    }
    if (!ends_with_group) {
      send_once(everyone, terms.work_is == Work::descendants ? terms.work.signal : SIGTERM, rest_has);
    }
    return is_patient && self.is_init() ? never : terms.drain_from(last_at);
  }

  template <class Send>
  void signal_command(const Terms& terms, int signal, Send send) {
    send(terms.passes_command() ? -terms.command : terms.command, command_has = signal);
    if (terms.passes_command() && group_has != SIGTERM) group_has = signal;
    last_at = terms.now;
  }
};

}  // namespace podinit
