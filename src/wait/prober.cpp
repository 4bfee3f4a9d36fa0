#include "wait/prober.h"

#include "launch/diagnosis.h"
#include "os/sys.h"
#include "wait/probe.h"

namespace podinit {
namespace {

Result<> spawn_command(Str line, Launch terms) {
  FixedText<longest_target> words;
  std::array<char*, longest_target / 2 + 2> arguments{};
  const auto count = static_cast<std::size_t>(split_words(line, words));
  for (std::size_t i = 0, at = 0; i < count; ++i, at += Str(words.data() + at).size() + 1) {
    arguments[i + 1] = words.data() + at;
  }
  terms.arguments = &arguments[1];
  terms.silent = true;
  const Result<Spawned> child = spawn(terms);
  return child ? Result<>(child->pid) : child.error();
}

[[gnu::noinline]] bool diagnose_command(Str text, char** environment, Text& out) {
  Target target;
  parse_target(text, target);
  if (target.kind != Target::Kind::exec) return false;
  FixedText<longest_target> words;
  split_words(target.path, words);
  return diagnose_launch(words.c_str(), environment, out);
}

Result<> fork_probe(const Target& target, ProbeResult& progress) {
  const Result<> child = SYS(fork);
  if (!child || *child != 0) return child;
  progress = probe(target, progress);
  ::_exit(0);
}

}  // namespace

Result<std::span<Dependency>> Prober::prepare() {
  tables_ = Pages::map(sizeof(Tables)).value_or({});
  progress_ = Pages::map(Config::most_targets * sizeof(ProbeResult), Pages::Sharing::with_children).value_or({});
  if (tables_.empty() || progress_.empty()) return Error{"mmap", ENOMEM};
  return std::span<Dependency>(tables().dependencies).first(config_.targets.size());
}

std::optional<ProbeResult> Prober::start(std::size_t index, Launch terms) {
  Target target;
  parse_target(config_.targets[index], target);
  const bool is_command = target.kind == Target::Kind::exec;
  progress(index) = {};
  const Result<> child = is_command ? spawn_command(target.path, terms) : fork_probe(target, progress(index));
  if (!child) return ProbeResult::with(ProbeResult::Kind::cannot_try, child.code());
  tables().attempts[index] = {*child, is_command};
  return std::nullopt;
}

void Prober::cancel(std::size_t index) {
  Attempt& attempt = tables().attempts[index];
  attempt.cancelled = true;
  if (attempt.child == 0) return;
  if (attempt.is_command) SYS(kill, -attempt.child, SIGKILL).ignore();
  SYS(kill, attempt.child, SIGKILL).ignore();
}

std::optional<std::size_t> Prober::index_of(Pid child) const {
  for (std::size_t index = 0; index < config_.targets.size(); ++index) {
    if (tables().attempts[index].child == child) return index;
  }
  return std::nullopt;
}

ProbeResult Prober::finish(std::size_t index, const ChildChange& change) {
  const Attempt attempt = std::exchange(tables().attempts[index], {});
  if (!attempt.is_command || attempt.cancelled) return progress(index);
  return change.status == 0 ? ProbeResult{ProbeResult::Kind::met}
                            : ProbeResult::with(ProbeResult::Kind::exited, change.status);
}

void Prober::describe(std::size_t index, Text& out) const {
  FixedText<256> target;  // so that a long one leaves room for the reason
  add_redacted(target, config_.targets[index]);
  out.format("{}: ", {target.view()});
  const bool not_started = reason(index).kind == ProbeResult::Kind::cannot_try;
  if (!not_started || !diagnose_command(config_.targets[index], environment_, out)) reason(index).describe(out);
}

ProbeResult Prober::reason(std::size_t index) const {
  const ProbeResult last = tables().dependencies[index].result;
  return last == ProbeResult{} ? progress(index) : last;
}

}  // namespace podinit
