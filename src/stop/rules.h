// The rules of a stop, as pure functions of one process: which signal it gets next, when and why, and how long it may
// take. The man page has them under STOPPING.
#pragma once

#include "base/hash_table.h"
#include "stop/record.h"

namespace podinit {

struct Verdict {
  Micros at = never;  // due once that has come
  Reason reason = Reason::has_had_it;
  int signal = 0;  // 0 passes it over, so that its children's turn comes
};

// Needs a survey since the last scan, and the reason that was just given for its parent.
Verdict decide(const Record& process, const Terms& terms);
// When it has had its time: `never` for no limit, and 0 where another process's limit covers it.
Micros limit_of(const Record& process, const Verdict& verdict, const Terms& terms);

// The stop's signal, or SIGTERM if it ignores that.
int signal_for(const Record& process, const Terms& terms);
bool cannot_get(const Record& process, int signal);
// Whether its signal has no effect on it.
bool ignores(const Record& process, const Terms& terms);
// Whether others may wait for its end: it heeds the signal, and is no log filter.
bool is_at_work(const Record& process, const Terms& terms);
bool has_no_limit(const Record& process, const Terms& terms);
// An idler, or a script with no trap that runs nothing else and has written nothing since the request.
bool only_idles(const Record& process, const Terms& terms);

// What is noted of a pipe or a group during one scan.
struct Mark {
  const Record* member = nullptr;
  bool written = false;
  bool will_close = false;
};

// In survey.cpp. Sets every `standing`. `pipes` is empty, with room for three keys a record.
void survey(const Vector<Record>& records, const Terms& terms, HashTable<Mark> pipes);

}  // namespace podinit
