#include "wait/health_check.h"

#include <sys/prctl.h>

#include "os/children.h"
#include "os/clock.h"
#include "os/signals.h"

namespace podinit {
namespace {

constexpr int unhealthy = 1;

// Until `running` attempts have ended. False if the deadline or a stop request comes first.
bool await_attempts(Prober& prober, std::size_t running, Micros deadline) {
  const SignalSet awaited = signal_bit(SIGCHLD) | signal_bit(SIGTERM) | signal_bit(SIGINT) | signal_bit(SIGHUP);
  for (SignalQueue signals; running > 0;) {
    const ChildChange change = next_child_change();
    if (change.kind == ChildChange::Kind::ended && prober.finish(change.pid)) --running;
    if (change.pid != 0) continue;
    const Micros left = time_until(deadline);
    const int signal = signals.take(awaited, left);
    if (left == 0 || (signal != 0 && signal != SIGCHLD)) return false;
  }
  return true;
}

// The container's PID 1 may not reap, and then each check would leave it zombies.
void reap_cancelled() {
  const Micros deadline = read_clock() + 100 * millisecond;
  while (next_child_change().kind != ChildChange::Kind::no_children && time_until(deadline) > 0) sleep_for(millisecond);
}

int report(const Prober& prober, std::size_t count, Log& log) {
  FixedText<1024> faults;
  FixedText<1024> warnings;
  for (std::size_t index = 0; index < count; ++index) {
    const ProbeResult& result = prober.reason(index);
    if (result.is_met() && result.words().empty()) continue;
    Text& line = result.is_met() ? warnings : faults;
    if (!line.empty()) line.add("; ");
    prober.describe(index, line);
  }
  if (!faults.empty()) log.error("{}", {faults.view()});
  if (faults.empty() && !warnings.empty()) log.warning("{}", {warnings.view()});
  return faults.empty() ? 0 : unhealthy;
}

}  // namespace

void try_each(Prober& prober, std::size_t count, const Launch& terms, Micros limit, Micros reply_limit) {
  const Micros deadline = read_clock() + limit;
  std::size_t running = 0;
  for (std::size_t index = 0; index < count; ++index) {
    if (prober.start(index, terms, reply_limit)) ++running;
  }
  if (await_attempts(prober, running, deadline)) return;
  for (std::size_t index = 0; index < count; ++index) prober.cancel(index);
  reap_cancelled();
}

int check_health(const Config& config, char** environment, Log& log) {
  Prober prober(config);
  if (const auto prepared = prober.prepare(); !prepared) {
    log.error("cannot probe: {e}", {prepared.code()});
    return unhealthy;
  }
  reset_signal_actions().ignore();
  SYS(prctl, PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0).ignore();
  const bool has_limit = config.wait_timeout != 0 && config.wait_timeout != never;
  const Micros limit = has_limit ? config.wait_timeout : Wait::attempt_limit;
  try_each(prober, config.targets.size(), {.environment = environment}, limit,
           has_limit ? limit : Prober::usual_reply_limit);
  return report(prober, config.targets.size(), log);
}

}  // namespace podinit
