// A container's processes at one moment, as podinit's own scan would show them.
#pragma once

#include <optional>

#include "plugin/kube/proc_text.h"

namespace plugin {

struct Seen : podinit::Facts {
  Words arguments;                   // may hold secrets: never to be shown
  std::optional<Words> environment;  // of an init: the variables that it reads
  podinit::Micros age = 0;
  bool shows_masks = false;    // not under gVisor
  bool shows_streams = false;  // not another user's
  bool hides_wait = false;     // it sleeps, and the kernel does not tell us in which call

  [[nodiscard]] std::string shown_name() const { return printable(name.data()); }
};

// A shell runs its trap only when its foreground command has ended. But a shell that is in `read` runs it at once,
// though the command that feeds it may look like a foreground one, as in `while read line; do ...; done < <(tail -F
// log)`.
inline bool defers_trap(const podinit::Facts& child, const podinit::Facts& script) {
  return child.foreground && !(script.waits_on_pipe && script.input != 0 && child.outputs[0] == script.input);
}

// All that one process's own files tell.
Seen parse_process(const podinit::ProcessFiles& files);

struct Snapshot {
  Snapshot() = default;
  explicit Snapshot(const ProcText& text);

  // The one that the runtime signals. Where the container shares a PID namespace, that is not PID 1. Null if unseen.
  [[nodiscard]] const Seen* first(bool shares_pids) const;
  [[nodiscard]] const Seen* find(podinit::Pid pid) const;
  // Oldest first.
  [[nodiscard]] std::vector<const Seen*> children_of(const Seen& parent) const;
  // Whether it is an idler, or a script with nothing else below it. No trap would wait for that.
  [[nodiscard]] bool only_passes_time(const Seen& process) const;

  std::vector<Seen> processes;  // oldest first
  podinit::Micros taken_at = 0;
  bool is_partial = false;  // there may be others
  bool has_shell = false;
  bool shows_ports = false;
  std::string why_unread;  // if there are none
};

}  // namespace plugin
