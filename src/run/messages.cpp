#include "run/messages.h"

#include <utility>

namespace podinit {
namespace {

constexpr int most_named = 50;

const char* state_of(const Process& process) {
  switch (process.state) {
    case 'R': return "running";
    case 'D': return "in uninterruptible sleep";
    case 'T': return "suspended";
    case 't': return "held by a debugger";
    case 'Z': return "its main thread has ended";
    default: return "sleeping";
  }
}

void add_attitude(Text& out, const Process& process) {
  if (process.sent == 0) {
    return out.add(process.stop == StopState::signalled ? "signalled by its parent" : "not signalled yet");
  }
  if (process.sent == SIGKILL && !process.no_permission) return out.add("was sent SIGKILL");
  const char* attitude = has_signal(process.handled_before, process.sent) ? "catches" : "has no handler for";
  if (has_signal(process.ignored_before, process.sent)) attitude = "ignores";
  out.format("{} {s}", {process.no_permission ? "may not be sent" : attitude, process.sent});
}

}  // namespace

void Messages::say(Notice notice, std::int64_t value) {
  switch (notice) {
    case Notice::requested: return log_.info("stop requested by {s}", {value});
    case Notice::delaying: return log_.info("holding the request back for {t}", {value});
    case Notice::timed_out:
      return log_.failure(Log::Level::warning, "timed out after {t}: stopping", {config_.timeout});
    case Notice::lingering: return log_.info("the command has succeeded; waiting for what it left");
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

void Messages::report(StopNotice notice, std::int64_t value, const Process* process) {
  switch (notice) {
    case StopNotice::head_start_ended: return say_head_start(*process, value);
    case StopNotice::ignored_signal:
      return log_.warning(
          "the head start of {t} has ended: sending SIGTERM to pid {} ({}), which ignores {s}; PODINIT_HEAD_START sets "
          "that time",
          {value, process->pid, process->name.data(), process->sent});
    case StopNotice::slow:
      named_ = 0;
      return log_.warning("still stopping after {t}{}",
                          {value, table_.has_proc() ? "" : "; /proc does not show who is left"});
    case StopNotice::still_here: return name("waiting for", *process, false);
    case StopNotice::killing:
      named_ = 0;
      if (table_.has_proc()) return;
      return log_.failure(Log::Level::warning, "time is up: killing what is left; /proc does not show who that is");
    case StopNotice::killed:
      return name(process->no_permission ? "time is up: giving up on" : "time is up: killing", *process, true);
  }
}

void Messages::say_head_start(const Process& process, Micros length) {
  const Process& parent = process.parent != nullptr ? *process.parent : process;
  log_.warning(
      "the head start of {t} has ended: pid {} ({}) has not stopped its child pid {} ({}), so podinit signals that; if "
      "it needs longer, raise PODINIT_HEAD_START or set it to never",
      {length, parent.pid, parent.name.data(), process.pid, process.name.data()});
}

void Messages::name(const char* what, const Process& process, bool is_failure) {
  if (!table_.has_proc()) return;
  if (++named_ == most_named + 1) log_.warning("{} more, of {} processes in all", {what, table_.processes().size()});
  if (named_ > most_named) return;
  FixedText<128> line("{} pid {} ({}): {}, ", {what, process.pid, process.name.data(), state_of(process)});
  add_attitude(line, process);
  is_failure ? log_.failure(Log::Level::warning, "{}", {line.view()}) : log_.warning("{}", {line.view()});
}

void Messages::report_dependency(std::size_t index) {
  FixedText<768> text;
  prober_.describe(index, text);
  log_.warning(prober_.reason(index).is_met() ? "{}" : "waiting for {}", {text.view()});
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
