#include "run/messages.h"

#include <utility>

namespace podinit {

void Messages::say(Notice notice, std::int64_t value) {
  switch (notice) {
    case Notice::requested: return log_.info("stop requested by {s}", {value});
    case Notice::delaying: return log_.info("holding the request back for {t}", {value});
    case Notice::lingering: return log_.info("the command has succeeded; waiting for what it left");
    case Notice::timed_out:
    case Notice::slow:
    case Notice::named_all:
    case Notice::hold_began: return;
    case Notice::retrying: return log_.forget_failures();
    case Notice::gave_up_waiting: return say_unmet();
    case Notice::hold_ended:
      if (value == 0) return log_.warning("the hold has ended");
      return log_.warning(
          "the hold has ended on {s}: unless someone stopped the container, a liveness probe is the likely cause; "
          "let the probe run podinit ctl live -- CHECK, which passes during a hold",
          {value});
  }
}

void Messages::say_timed_out(Str cause) {
  log_.failure(Log::Level::warning, "timed out after {t}: stopping{}", {config_.timeout, cause});
}

void Messages::say_unmet() {
  for (std::size_t index = 0; index < config_.targets.size(); ++index) {
    if (prober_.reason(index).is_met()) continue;
    FixedText<768> text;
    prober_.describe(index, text);
    log_.failure(Log::Level::error, "timed out after {t} waiting for {}", {config_.wait_timeout, text.view()});
  }
}

void Messages::cannot_signal(Pid target) {
  if (std::exchange(said_no_permission_, true)) return;
  log_.warning("cannot signal pid {}: it runs as another user; give the container CAP_KILL",
               {target < 0 ? -target : target});
}

}  // namespace podinit
