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
  const Record* parent = record.parent;
  record.standing = {
      .below_shells = record.orphan() || (parent->standing.below_shells && parent->seen.is_shell()),
      .of_deaf_parent =
          record.late && parent != nullptr && (parent->standing.of_deaf_parent || ignores(*parent, terms)),
      .feeds_ancestor = {feeds_ancestor(record, 0), feeds_ancestor(record, 1)},
  };
}

// A reader waits for a writer that will end without it: not for its own descendant, as in `app < <(producer)`, and not
// for a ring of readers. So a pipe counts as soon as a writer of it is no reader, or reads a pipe that counts.
void follow_pipes(const Vector<Record>& records, const Terms& terms, HashTable<Mark>& pipes) {
  bool changed = true;
  const auto mark_outputs = [&](const Record& writer, bool Mark::*mark) {
    if (!writer.lives() || ignores(writer, terms) || writer.standing.of_deaf_parent) return;
    for (std::size_t index = 0; const StreamId output : writer.seen.outputs) {
      if (writer.standing.feeds_ancestor[index++] || output == 0 || output == writer.seen.input) continue;
      changed = !std::exchange(pipes[output].*mark, true) || changed;
    }
  };
  for (const Record& writer : records) mark_outputs(writer, &Mark::written);
  while (std::exchange(changed, false)) {
    for (Record& record : records) {
      const Mark input = record.seen.input != 0 ? pipes[record.seen.input] : Mark{};
      record.standing.fed = input.will_close;
      if (!input.written || input.will_close || record.had_turn()) mark_outputs(record, &Mark::will_close);
    }
  }
}

// A job that is suspended again once it was resumed reads the terminal from the background, and cannot save.
Micros time_for_saving(const Record& job, const Terms& terms) {
  if (job.late || !job.handled(SIGTERM) || ignores(job, terms) || (job.seen.suspended() && job.resumed)) return 0;
  return terms.deadline || has_no_limit(job, terms) ? never : terms.config->drain;
}

void hand_up(Record& record, const Terms& terms) {
  Standing& own = record.standing;
  const bool is_original = record.lives() && !record.late;
  own.at_work |= record.lives() && is_at_work(record, terms);
  // Whatever the stop's signal is: many a job catches SIGINT, to cancel its work.
  own.has_handler |= is_original && record.handled(SIGTERM) && !record.seen.masks_guessed;
  own.listens |= is_original && record.seen.listens;
  if (record.parent == nullptr) return;
  Standing& above = record.parent->standing;
  above.foreground_at_work |= record.foreground && own.at_work;
  above.at_work |= own.at_work;
  above.has_handler |= own.has_handler;
  above.listens |= own.listens;
  above.jobs_limit = std::max({above.jobs_limit, own.jobs_limit, record.lives() ? time_for_saving(record, terms) : 0});
  if (!record.lives()) return;
  above.runs_non_idler |= !only_idles(record, terms);
  own.next_sibling = std::exchange(above.first_child, &record);
}

}  // namespace

void survey(const Vector<Record>& records, const Terms& terms, HashTable<Mark> pipes) {
  for (Record& record : records) hand_down(record, terms);
  follow_pipes(records, terms, pipes);
  for (std::size_t index = records.size(); index-- > 0;) hand_up(records[index], terms);
}

}  // namespace podinit
