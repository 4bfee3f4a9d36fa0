#include "run/stop_messages.h"

#include <utility>

namespace podinit {
namespace {

constexpr int most_named = 50;

const char* state_of(const Facts& process) {
  switch (process.state) {
    case 'R': return "running";
    case 'D': return "in uninterruptible sleep";
    case 'T': return "suspended";
    case 't': return "held by a debugger";
    case 'Z': return "its main thread has ended";
    default: return "sleeping";
  }
}

void add_attitude(Text& out, const Record& process, const Verdict& verdict, const Terms& terms) {
  if (process.sent == 0) {
    return out.format(verdict.reason == Reason::passed_on ? "{}" : "not signalled yet: {}",
                      {words_for(verdict.reason)});
  }
  if (has_signal(process.sent, SIGKILL) && !process.seen.no_permission) return out.add("was sent SIGKILL");
  int signal = process.hung_up_at != never ? SIGHUP : signal_for(process, terms);
  if (!has_signal(process.sent, signal) && terms.seen_signal != 0) signal = terms.seen_signal;
  const char* attitude = process.handled(signal) ? "catches" : "has no handler for";
  if (has_signal(process.seen.pending & process.before.blocked, signal)) attitude = "blocks";
  if (process.discards(signal)) attitude = "ignores";
  out.format("{} {s}", {process.seen.no_permission ? "may not be sent" : attitude, signal});
}

}  // namespace

void StopMessages::begin_naming(Micros taken) {
  named_ = 0;
  named_unsignalled_child_ = false;
  log_.warning("still stopping after {t}{}",
               {taken, table_.sight == Sight::whole ? "" : "; /proc does not show who is left"});
}

void StopMessages::end_naming() {
  if (!named_unsignalled_child_) return;
  log_.warning("if a parent never passes the signal on, -g (PODINIT_SIGNAL_TO=group-all) sends it to the whole group");
}

void StopMessages::report_time_up(bool shows_who) {
  named_ = 0;
  if (!shows_who) {
    log_.failure(Log::Level::warning, "time is up: killing what is left; /proc does not show who that is");
  }
}

void StopMessages::report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) {
  switch (notice) {
    case StopNotice::signalled: return say_signalled(process, verdict, terms);
    case StopNotice::waits:
      return log_.info("no signal yet for pid {} ({}): {}",
                       {process.seen.pid, process.seen.name.data(), words_for(verdict.reason)});
    case StopNotice::still_here:
      if (verdict.reason == Reason::left_to_parent || verdict.reason == Reason::job_behind_trap) {
        named_unsignalled_child_ = true;
      }
      return name("waiting for", process, verdict, terms, false);
    case StopNotice::killed:
      return name(process.seen.no_permission ? "time is up: giving up on" : "time is up: killing", process, verdict,
                  terms, true);
  }
}

void StopMessages::report_failure(Str name, const ChildChange& end) {
  if (++failures_ > most_named) return;
  log_.failure(Log::Level::warning,
               end.signal != 0 ? "pid {} ({}) failed during the stop: it died of {s}"
                               : "pid {} ({}) failed during the stop: it exited with {}",
               {end.pid, name, end.signal != 0 ? end.signal : end.status});
}

// A signal that a timer brings gets a warning, once: it may cut work short, or the stop could have been quicker.
void StopMessages::say_signalled(const Record& process, const Verdict& verdict, const Terms& terms) {
  const Facts& seen = process.seen;
  const Facts& parent = process.parent != nullptr ? process.parent->seen : seen;
  const Micros head_start = process.side(terms).head_start;
  const Reason reason = verdict.reason;
  log_.info("{s} for pid {} ({}): {}", {verdict.signal, seen.pid, seen.name.data(), words_for(reason)});
  if (reason == Reason::last_call && !std::exchange(said_last_call_, true)) {
    log_.warning("{t} until the kill: signalling all who have had no signal, first pid {} ({})",
                 {terms.deadline.value_or(0) - terms.last_call_at(), seen.pid, seen.name.data()});
  }
  const char* why = nullptr;
  if (reason == Reason::head_start_ended) {
    why =
        "has not stopped its child pid {} ({}), so podinit signals that; if it needs longer, raise or unset "
        "PODINIT_HEAD_START";
  } else if (reason == Reason::server_behind_trap) {
    why =
        "cannot act on the signal while pid {} ({}) runs, so podinit signals that; start it with exec, or with & and "
        "wait";
  } else if (reason == Reason::idler) {
    why = "has not stopped its child pid {} ({}), which only waits, so podinit signals that";
  }
  if (why == nullptr || head_start == 0 || std::exchange(said_head_start_, true)) return;
  const FixedText<256> rest(why, {seen.pid, seen.name.data()});
  log_.warning("the head start of {t} has ended: pid {} ({}) {}",
               {head_start, parent.pid, parent.name.data(), rest.view()});
}

void StopMessages::name(const char* what, const Record& process, const Verdict& verdict, const Terms& terms,
                        bool is_failure) {
  if (++named_ == most_named + 1) log_.warning("{} more, of {} processes in all", {what, table_.tree.size()});
  if (named_ > most_named) return;
  FixedText<256> line("{} pid {} ({}): {}, ",
                      {what, process.seen.pid, process.seen.name.data(), state_of(process.seen)});
  add_attitude(line, process, verdict, terms);
  is_failure ? log_.failure(Log::Level::warning, "{}", {line.view()}) : log_.warning("{}", {line.view()});
}

}  // namespace podinit
