#include "run/stop_messages.h"

#include <utility>

#include "run/stop_clock.h"

namespace podinit {
namespace {

constexpr int most_named = 50;
constexpr int most_awaited = 3;  // that the notice of a slow stop names
constexpr std::size_t longest_notice = 512;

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
  if (process.sent == 0) return out.format("not signalled: {}", {words_for(verdict.reason)});
  int signal = process.hung_up_at != never ? SIGHUP : process.signal(terms);
  if (!has_signal(process.sent, signal) && terms.seen_signal != 0) signal = terms.seen_signal;
  const char* attitude = process.handled(signal) ? "catches" : "has no handler for";
  if (has_signal(process.seen.pending & process.at_signal.blocked, signal)) attitude = "blocks";
  if (process.discards(signal)) attitude = "ignores";
  out.format("{} {s}", {process.seen.no_permission ? "may not be sent" : attitude, signal});
}

}  // namespace

void StopMessages::report_slow_stop(bool has_no_limit, Str cause) {
  FixedText<2 * longest_notice> line("still stopping after {t}: ", {slow_stop});
  if (awaited_count_ == 0) line.add("/proc does not show who is left");
  if (!awaited_.empty()) line.add(std::exchange(awaited_, {}).as().data());
  if (awaited_count_ > most_awaited) line.format(" and {} more", {awaited_count_ - most_awaited});
  line.add(cause);
  if (has_no_limit) line.add("; to end a stop that hangs, set --grace a little under the grace period");
  log_.warn_until_clean_exit(line.view());
  awaited_count_ = 0;
}

void StopMessages::note_awaited(const Record& process, const Verdict& verdict, const Terms& terms) {
  if (++awaited_count_ == 1) awaited_ = Pages(longest_notice);
  if (awaited_count_ > most_awaited || awaited_.empty()) return;
  Text rest(awaited_.as().subspan(Str(awaited_.as().data()).size()));
  rest.format("{} pid {} ({}) [",
              {awaited_count_ == 1 ? "waiting for" : ",", process.seen.pid, process.seen.name.data()});
  process.sent != 0 ? add_attitude(rest, process, verdict, terms) : rest.add("not signalled");
  rest.add(']');
}

void StopMessages::report_time_up(bool shows_who) {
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
    case StopNotice::still_here: return note_awaited(process, verdict, terms);
    case StopNotice::went_on:
      return log_.warning("cut a sleep short so that the trap of pid {} ({}) could run",
                          {process.seen.pid, process.seen.name.data()});
    case StopNotice::killed: return say_killed(process, verdict, terms);
  }
}

void StopMessages::report_failure(Str name, const ChildChange& end) {
  if (++failures_ > most_named) return;
  log_.failure(Log::Level::warning,
               end.signal != 0 ? "pid {} ({}) failed during the stop: it died of {s}"
                               : "pid {} ({}) failed during the stop: it exited with {}",
               {end.pid, name, end.signal != 0 ? end.signal : end.status});
}

// A signal that a timer brings gets a warning: it may cut work short, or the stop could have been quicker.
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
  if (reason == Reason::server_behind_trap) {
    why =
        "cannot act on the signal while the server pid {} ({}) runs, so podinit signals that; start it with exec, or "
        "with & and wait";
  } else if (reason == Reason::whole_group && !said_head_start_) {
    why =
        "has not stopped its child pid {} ({}), so podinit signals that; if it needs longer, raise or unset "
        "PODINIT_HEAD_START";
  } else if (reason == Reason::only_idlers_left && !said_head_start_) {
    why = "has not stopped its child pid {} ({}), which only waits, so podinit signals that";
  }
  if (why == nullptr || head_start == 0) return;
  said_head_start_ = true;
  const FixedText<256> rest(why, {seen.pid, seen.name.data()});
  log_.warning("the head start of {t} has ended: pid {} ({}) {}",
               {head_start, parent.pid, parent.name.data(), rest.view()});
}

void StopMessages::say_killed(const Record& process, const Verdict& verdict, const Terms& terms) {
  const char* what = process.seen.no_permission ? "time is up: giving up on" : "time is up: killing";
  if (++killed_ == most_named + 1) log_.warning("{} more, of {} processes in all", {what, table_.tree.size()});
  if (killed_ > most_named) return;
  FixedText<256> line("{} pid {} ({}): {}, ",
                      {what, process.seen.pid, process.seen.name.data(), state_of(process.seen)});
  add_attitude(line, process, verdict, terms);
  log_.failure(Log::Level::warning, "{}", {line.view()});
}

}  // namespace podinit
