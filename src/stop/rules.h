// The rules of a stop, as pure functions of one process: which signal it gets next, when and why, and how long it may
// take. The man page has them under STOPPING, with the same numbers. All need a survey since the last scan.
#pragma once

#include "base/hash_table.h"
#include "stop/record.h"

namespace podinit {

struct Verdict {
  Micros at = never;  // due once that has come
  Reason reason = Reason::has_had_it;
  int signal = 0;  // 0 passes it over, so that its children's turn comes
};

// In rules.cpp.
Verdict decide(const Record& process, const Terms& terms);

// In stuck_script.cpp. Nothing where no stuck script waits for the process.
std::optional<Verdict> rule_5_stuck_script(const Record& process, const Terms& terms);
// Whether it is a script, an idler or a log filter that does nothing just now.
bool only_passes_time(const Record& process, const Terms& terms);

// In terminals.cpp. The turn of an interactive shell or of its job; nothing for any other process.
std::optional<Verdict> turn_on_terminal(const Record& process, const Terms& terms);
// Once an interactive shell has had its turn.
Verdict hang_up(const Record& shell);
// Puts a turn off where the process's end would hang up jobs that are saving.
Verdict sheltering_jobs(const Record& process, const Verdict& turn, const Terms& terms);

// In limits.cpp. Whether its signal has no effect on it.
bool ignores(const Record& process, const Terms& terms);
// Whether others may wait for its end: it heeds the signal, or podinit will kill it.
bool will_end(const Record& process, const Terms& terms);
bool has_no_limit(const Record& process, const Terms& terms);
// When it is killed on its own. Needs its parent's `dies_at`.
Micros time_to_die(const Record& process, const Terms& terms);
// When it has had its time: `never` for no limit, and 0 where another process's limit covers it.
Micros limit_of(const Record& process, const Verdict& verdict, const Terms& terms);

// What is noted of a pipe or a group during one scan.
struct Mark {
  const Record* member = nullptr;
  bool written = false;
  bool will_close = false;
};

// In survey.cpp. Sets every `standing`, and `only_idlers_left`. `pipes` is empty, with room for three keys a record.
void survey(const Vector<Record>& records, Terms& terms, HashTable<Mark> pipes);

}  // namespace podinit
