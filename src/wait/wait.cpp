#include "wait/wait.h"

#include <algorithm>

namespace podinit {

void Wait::begin(bool once) {
  once_ = once;
  // An attempt that an earlier wait cancelled may not have been reaped yet.
  for (Dependency& dependency : dependencies_) {
    dependency = {.next_at = dependency.trying ? never : 0, .trying = dependency.trying};
  }
}

Micros Wait::deadline() const {
  Micros earliest = never;
  for (const Dependency& dependency : dependencies_) earliest = std::min(earliest, dependency.next_at);
  return earliest;
}

void Wait::on_time(Micros now) {
  const auto due = std::ranges::min_element(dependencies_, {}, &Dependency::next_at);
  if (due == dependencies_.end() || due->next_at > now) return;
  const auto index = static_cast<std::size_t>(due - dependencies_.begin());
  if (due->trying) {
    due->next_at = never;
    return out_.cancel_probe(index);
  }
  due->trying = true;
  due->started_at = now;
  due->next_at = now + attempt_limit;
  out_.probe(index);
}

void Wait::on_probed(std::size_t index, const ProbeResult& result, Micros now) {
  Dependency& dependency = dependencies_[index];
  dependency.trying = false;
  if (dependency.started_at == never) return;  // cancelled with the whole wait, and no word on the target
  // A command's words may differ every time, as with a timestamp.
  const bool is_news = result.kind != dependency.result.kind || result.detail != dependency.result.detail ||
                       (result.kind != ProbeResult::Kind::exited && result.words() != dependency.result.words());
  dependency.result = result;
  dependency.pause = std::clamp(2 * dependency.pause, 25 * millisecond, second);
  dependency.next_at = result.is_met() || once_ ? never : dependency.started_at + dependency.pause;
  const bool said = dependency.said_at != never;
  const bool is_due = !once_ && (is_news || !said || now - dependency.said_at >= 30 * second);
  if (result.is_met() ? said || !result.words().empty() : is_due) {
    dependency.said_at = now;
    out_.report_dependency(index);
  }
}

bool Wait::all_met() const {
  return std::ranges::all_of(dependencies_, [](const Dependency& dependency) { return dependency.result.is_met(); });
}

bool Wait::is_over() const { return deadline() == never && std::ranges::none_of(dependencies_, &Dependency::trying); }

void Wait::cancel() {
  for (std::size_t index = 0; index < dependencies_.size(); ++index) {
    if (dependencies_[index].trying) out_.cancel_probe(index);
    dependencies_[index].started_at = dependencies_[index].next_at = never;
  }
}

}  // namespace podinit
