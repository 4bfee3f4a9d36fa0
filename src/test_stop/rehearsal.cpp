#include "test_stop/rehearsal.h"

#include <unistd.h>

#include "os/clock.h"
#include "test_stop/report.h"

namespace podinit {
namespace {

constexpr std::size_t longest_report = 4 << 20;

}  // namespace

Result<> Rehearsal::prepare() {
  storage_ = Pages(Story::storage_size + longest_report);
  if (storage_.empty()) return no_memory;
  story.use_storage(storage_.as<std::byte>());
  if (config_.first_stop_signal != 0) story.signal = config_.first_stop_signal;
  config_.targets = Vector(std::span(&config_.test_target, 1));
  config_.unshown_targets = {};
  if (has_target()) config_.targets.push(config_.test_target);
  TRY_LET(dependencies, prober_.prepare());
  wait_.use_storage(dependencies);
  wait_.cancel();  // until the launch
  return {};
}

void Rehearsal::on_launched(const Launch& terms) {
  terms_ = terms;
  cue_at_ = after(read_clock(), has_target() ? config_.wait_timeout : config_.test_after);
  wait_.begin(false);
}

void Rehearsal::probe(std::size_t index) {
  if (!prober_.start(index, terms_)) wait_.on_probed(index, prober_.found(index), read_clock());
}

bool Rehearsal::on_reaped(Pid child) {
  const std::optional<std::size_t> index = prober_.finish(child);
  if (index) wait_.on_probed(*index, prober_.found(*index), read_clock());
  return index.has_value();
}

void Rehearsal::report_dependency(std::size_t index) { prober_.report(index, log_); }

Rehearsal::Cue Rehearsal::take_cue(const RunState& state) {
  const Micros now = read_clock();
  if (story.requested_at != never) {
    if (now < cue_at_) return Cue::none;
    cue_at_ = never;
    return Cue::kill;
  }
  if (state.stop_requested || (state.stopping && state.command != 0)) story.start = Story::Start::interrupted;
  const bool runs = state.accepts(Verb::ready);
  const bool is_up = has_target() && wait_.all_met();
  if (runs && !is_up && now < cue_at_) {
    wait_.on_time(now);
    return Cue::none;
  }
  wait_.cancel();
  cue_at_ = runs ? after(now, config_.test_limit) : never;
  if (!runs) return Cue::none;
  story.start = has_target() && !is_up ? Story::Start::unmet : Story::Start::on_cue;
  story.requested_at = now;
  log_.hush();  // the report tells it all
  return Cue::request;
}

int Rehearsal::conclude(int status) {
  if (terms_.arguments == nullptr) return status;
  story.took = story.requested_at != never ? read_clock() - story.requested_at : 0;
  Text report(storage_.as().last(longest_report));
  write_report(story, config_.log_format, report);
  for (Str rest = report.view(); !rest.empty();) {
    const Str line = first(rest, rest.find('\n') + 1);
    if (line.empty() || !write_without_blocking(STDERR_FILENO, line, 5 * second)) break;
    rest = skip(rest, line.size());
  }
  return story.is_clean() ? 0 : 1;
}

}  // namespace podinit
