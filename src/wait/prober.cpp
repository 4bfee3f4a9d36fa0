#include "wait/prober.h"

#include <sys/prctl.h>

#include "config/secrets.h"
#include "os/sys.h"
#include "wait/probe.h"

namespace podinit {

Result<std::span<Dependency>> Prober::prepare() {
  tables_ = Pages(sizeof(Tables));
  found_ = Pages(Config::most_targets * sizeof(ProbeResult), Pages::Sharing::with_children);
  if (tables_.empty() || found_.empty()) return no_memory;
  return std::span<Dependency>(tables().dependencies).first(config_.targets.size());
}

bool Prober::start(std::size_t index, const Launch& terms, Micros reply_limit) {
  found(index) = ProbeResult::with(ProbeResult::Kind::no_answer, 0);
  const Result<> forked = SYS(fork);
  const Pid* child = forked.get();
  if (child == nullptr) {
    found(index) = ProbeResult::with(ProbeResult::Kind::cannot_try, forked.code());
    return false;
  }
  if (*child == 0) {
    SYS(prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0).ignore();
    SYS(setpgid, 0, 0).ignore();
    probe(config_.targets[index], config_.http, terms, reply_limit, found(index));
    ::_exit(0);
  }
  tables().children[index] = *child;
  return true;
}

// The child first: after that it can start nothing more.
void Prober::cancel(std::size_t index) {
  const Pid child = tables().children[index];
  if (child == 0) return;
  SYS(kill, child, SIGKILL).ignore();
  SYS(kill, -child, SIGKILL).ignore();
}

std::optional<std::size_t> Prober::finish(Pid child) {
  for (std::size_t index = 0; index < config_.targets.size(); ++index) {
    if (tables().children[index] != child) continue;
    tables().children[index] = 0;
    return index;
  }
  return std::nullopt;
}

void Prober::describe(std::size_t index, Text& out) const {
  FixedText<256> target;  // so that a long one leaves room for the reason
  add_target_name(target, config_, index);
  out.format("{}: ", {target.view()});
  reason(index).describe(out);
}

void Prober::report(std::size_t index, Log& log) const {
  FixedText<768> text;
  describe(index, text);
  log.warning(reason(index).is_met() ? "{}" : "waiting for {}", {text.view()});
}

const ProbeResult& Prober::reason(std::size_t index) const {
  const ProbeResult& last = tables().dependencies[index].result;
  return last.kind == ProbeResult::Kind::no_answer && last.words().empty() ? found(index) : last;
}

}  // namespace podinit
