#include "test_stop/cue.h"

#include "os/clock.h"

namespace podinit {

Result<> Cue::prepare() {
  config_.targets = Vector(std::span(&config_.test_target, 1));
  config_.unshown_targets = {};
  if (has_target()) config_.targets.push(config_.test_target);
  TRY_LET(dependencies, prober_.prepare());
  wait_.use_storage(dependencies);
  cancel();  // until the launch
  return {};
}

void Cue::begin(const Launch& terms) {
  terms_ = terms;
  if (!config_.test_awaits_engine) {
    due_at_ = after(read_clock(), has_target() ? config_.wait_timeout : config_.test_after);
  }
  wait_.begin(false);
}

void Cue::cancel() {
  wait_.cancel();
  due_at_ = never;
}

void Cue::probe(std::size_t index) {
  if (!prober_.start(index, terms_)) wait_.on_probed(index, prober_.found(index), read_clock());
}

bool Cue::on_reaped(Pid child) {
  const std::optional<std::size_t> index = prober_.finish(child);
  if (index) wait_.on_probed(*index, prober_.found(*index), read_clock());
  return index.has_value();
}

bool Cue::has_come(Micros now) {
  if (now >= due_at_ || (has_target() && wait_.all_met())) return true;
  wait_.on_time(now);
  return false;
}

}  // namespace podinit
