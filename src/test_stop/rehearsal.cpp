#include "test_stop/rehearsal.h"

#include <unistd.h>

#include "base/status.h"
#include "os/clock.h"
#include "test_stop/report.h"
#include "wait/health_check.h"

namespace podinit {
namespace {

constexpr std::size_t longest_report = 4 << 20;

}  // namespace

int Rehearsal::test() {
  room_ = Pages(Story::storage_size + longest_report);
  if (const Result<> prepared = room_.empty() ? no_memory : cue_.prepare(); !prepared) {
    output_.failure(Log::Level::error, "cannot start: {}: {e}", {prepared.error().operation, prepared.code()});
    return status::refused;
  }
  story_.use_storage(room_.as<std::byte>());
  story_.as_no_init = options_.as_no_init;
  if (options_.first_stop_signal != 0) story_.signal = options_.first_stop_signal;
  const int status = run();
  if (core().command_group() == 0) return status;
  if (story_.has_begun()) story_.took = read_clock() - story_.requested_at;
  if (story_.has_begun()) check_expectations();
  return write_verdict();
}

void Rehearsal::launch() {
  Loop::launch();
  cue_.begin(launch_terms());
}

// The state machine cannot tell this request, or this kill, from a runtime's.
void Rehearsal::turn() {
  turn_until(std::min(cue_.deadline(), kill_at_));
  const RunState state = core().state();
  const Micros time = read_clock();
  if (state.phase == Phase::waiting) return;
  if (is_due_ && !state.accepts(Verb::ready)) {
    if (state.stop_requested || (state.stopping && state.command != 0)) story_.start = Story::Start::interrupted;
    end_cue(time);
  } else if (is_due_ && cue_.has_come(time)) {
    if (cue_.target_is_down()) story_.note_cause(likely_cause());
    begin_story(cue_.target_is_down() ? Story::Start::unmet : Story::Start::on_cue, story_.signal);
    dispatch({Event::Kind::signal, story_.signal});
  } else if (time >= kill_at_) {
    kill_at_ = never;
    story_.note_cause(likely_cause());
    dispatch({Event::Kind::out_of_time});
  }
}

Micros Rehearsal::report_due_at() const {
  const bool has_processes = !story_.is_blind && core().phase() != Phase::waiting;
  return has_processes ? std::min({Loop::report_due_at(), cue_.gives_up_at(), kill_at_}) : never;
}

void Rehearsal::end_cue(Micros time) {
  is_due_ = false;
  cue_.cancel();
  kill_at_ = after(time, options_.test_limit);
}

void Rehearsal::on_signal(int signal) {
  const bool is_engines = options_.test_awaits_engine && signals().from_outside() && signal != SIGCHLD;
  if (is_engines && is_due_ && core().state().accepts(Verb::ready)) begin_story(Story::Start::on_cue, signal);
  Loop::on_signal(signal);
}

void Rehearsal::begin_story(Story::Start start, int signal) {
  story_.start = start;
  story_.signal = signal;
  const ProcessTable& table = read_processes({.outputs = true});
  story_.note_request(table, core().command_group(), read_clock());
  end_cue(story_.requested_at);
  output_.hush();  // the report tells it all
}

void Rehearsal::on_child(const ChildChange& change) {
  const bool ended = change.kind == ChildChange::Kind::ended;
  if (ended && cue_.on_reaped(change.pid)) return;
  if (ended) {
    story_.note_reaped(change, change.pid == core().command(), core().name_if_failed(change.pid, change.status),
                       memory().recall(change.pid), read_clock());
  }
  Loop::on_child(change);
}

void Rehearsal::scan(Scope scope) {
  Loop::scan(scope);
  story_.note_scan(memory().table(), now());
}

void Rehearsal::report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) {
  if (!options_.as_no_init) Loop::report(notice, process, verdict, terms);
  story_.note(notice, process, verdict, terms);
}

void Rehearsal::report_time_up(bool shows_who) {
  Loop::report_time_up(shows_who);
  story_.note_time_up(memory().table(), now());
}

void Rehearsal::check_expectations() {
  Config config = options_;
  config.targets = config.expectations;
  config.unshown_targets = {};
  Prober prober(config);
  if (!prober.prepare()) return story_.note_expectation(false, "there was no memory to try it");
  try_each(prober, config.targets.size(), launch_terms());
  for (std::size_t index = 0; index < config.targets.size(); ++index) {
    FixedText<Expectation::longest> words;
    prober.describe(index, words);
    story_.note_expectation(prober.reason(index).is_met(), words.view());
  }
}

int Rehearsal::write_verdict() {
  Text report(room_.as().last(longest_report));
  const Grade verdict = write_report(story_, options_.log_format, report);
  for (Str rest = report.view(); !rest.empty();) {
    const Str line = first(rest, rest.find('\n') + 1);
    if (line.empty() || !write_without_blocking(STDERR_FILENO, line, 5 * second)) break;
    rest = skip(rest, line.size());
  }
  return static_cast<int>(verdict);
}

}  // namespace podinit
