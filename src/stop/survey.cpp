// Works out each process's place among the others: the part of the rules that looks at more than one.
#include <utility>

#include "stop/rules.h"

namespace podinit {
namespace {

// An ancestor with the same output has the answer already, which keeps a deep tree cheap.
bool feeds_ancestor(const Record& writer, std::size_t index) {
  const StreamId output = writer.seen.outputs[index];
  if (writer.orphan() || output == 0) return false;
  const Record* above = writer.parent;
  while (!above->orphan() && above->seen.input != output && above->seen.outputs[index] != output) above = above->parent;
  return above->seen.input == output || (above->seen.outputs[index] == output && above->standing.feeds_ancestor[index]);
}

void hand_down(Record& record, const Terms& terms) {
  record.standing = {.below_shells = true, .feeds_ancestor = {feeds_ancestor(record, 0), feeds_ancestor(record, 1)}};
  if (record.parent == nullptr) return;
  const Record& parent = *record.parent;
  const bool parent_in_reach = parent.standing.below_shells && parent.seen.is_shell();
  const bool is_trapped = parent.lives() && parent.sent != 0 && parent.has_trap(terms);
  record.standing.below_shells = record.orphan() || parent_in_reach;
  record.standing.below_trap = parent_in_reach && (is_trapped || parent.standing.below_trap);
  record.standing.below_prompt = parent.standing.below_prompt || (parent.seen.is_interactive() && parent.had_turn());
}

// A reader waits for a writer that will end without it: not for its own descendant, as in `app < <(producer)`, and not
// for a ring of readers, as in `nc -l <fifo | app >fifo`. So a pipe counts as soon as it has a writer that, like all
// above it, is no reader or reads a pipe that counts.
void follow_pipes(const Vector<Record>& records, const Terms& terms, HashTable<Mark>& pipes) {
  bool changed = true;
  const auto mark_outputs = [&](const Record& writer, bool Mark::*mark) {
    if (!writer.lives() || !will_end(writer, terms)) return;
    for (std::size_t index = 0; const StreamId output : writer.seen.outputs) {
      if (writer.standing.feeds_ancestor[index++] || output == 0 || output == writer.seen.input) continue;
      changed = !std::exchange(pipes[output].*mark, true) || changed;
    }
  };
  for (const Record& writer : records) mark_outputs(writer, &Mark::written);
  while (std::exchange(changed, false)) {
    for (Record& record : records) {
      const Mark input = record.seen.input != 0 ? pipes[record.seen.input] : Mark{};
      record.standing.fed = record.lives() && input.will_close;
      record.standing.in_ring = (!record.had_turn() && input.written && !input.will_close) ||
                                (!record.orphan() && record.parent->standing.in_ring);
      if (!record.standing.in_ring) mark_outputs(record, &Mark::will_close);
    }
  }
}

// A job that is suspended again once it was resumed reads the terminal from the background, and cannot save.
Micros time_for_saving(const Record& job, const Terms& terms) {
  if (job.late || !job.handled(SIGTERM) || ignores(job, terms) || (job.seen.suspended() && job.resumed)) return 0;
  return terms.goes_by_deadline() || has_no_limit(job, terms) ? never : terms.config->drain;
}

void hand_up(Record& record, const Terms& terms) {
  Standing& own = record.standing;
  // Nobody waits for a log filter or its children, since its writer may be the one that waits.
  own.stopping = (own.stopping || (record.lives() && will_end(record, terms))) && !(own.fed && !record.had_turn());
  own.works |= record.lives() && !only_passes_time(record, terms);
  own.listens |= record.lives() && record.seen.listens;
  if (record.parent == nullptr) return;
  Standing& above = record.parent->standing;
  above.stopping |= own.stopping;
  above.works |= own.works;
  above.listens |= own.listens;
  above.foreground_stopping |= record.foreground && own.stopping;
  above.foreground_works |= record.seen.foreground && own.works;
  above.jobs_limit = std::max({above.jobs_limit, own.jobs_limit, record.lives() ? time_for_saving(record, terms) : 0});
  if (record.lives()) own.next_sibling = std::exchange(above.first_child, &record);
}

// While the command lives, its trap may be waiting for a daemon. Later, a daemon would never get its turn.
bool keeps_idlers(const Record& record, const Terms& terms) {
  const bool counts = terms.now >= record.side(terms).begins_at || (terms.command_lives() && !record.by_exec);
  return counts && record.standing.works;
}

}  // namespace

void survey(const Vector<Record>& records, Terms& terms, HashTable<Mark> pipes) {
  for (Record& record : records) hand_down(record, terms);
  follow_pipes(records, terms, pipes);
  for (std::size_t index = records.size(); index-- > 0;) hand_up(records[index], terms);
  terms.only_idlers_left = std::ranges::none_of(records, [&](const Record& one) { return keeps_idlers(one, terms); });
}

}  // namespace podinit
