#include "plugin/check/verdict.h"

#include <algorithm>

#include "plugin/check/forecast.h"
#include "plugin/check/inits.h"

namespace plugin {
namespace {

using podinit::has_signal;
using podinit::Micros;
using podinit::signal_bit;
using podinit::SignalSet;
using Family = std::vector<const Seen*>;

// For a sleep to count as outlasting the grace period: the deletion comes some time after the check.
constexpr Micros shelf_life = 30 * podinit::second;

constexpr const char* add_init = "run it under podinit";
constexpr const char* add_grace = "give podinit --grace";
constexpr const char* add_handler = "handle the signal";
constexpr const char* try_it = "time a deletion";
constexpr const char* free_trap = "start it with exec, or with & and wait";
constexpr const char* pass_it_on = "see that the trap signals it";

bool has_all(SignalSet set, std::initializer_list<int> signals) {
  return std::ranges::all_of(signals, [set](int signal) { return has_signal(set, signal); });
}

// By its masks too, since npm and many servers change their title.
bool is_node(const Seen& process) {
  return podinit::is_one_of("node nodejs", process.name.data()) ||
         (process.threads > 4 && has_all(process.ignored, {SIGPIPE, SIGXFSZ}) &&
          has_all(process.caught, {SIGINT, SIGUSR1, SIGTERM}));
}

// php or php8.2, but not php-fpm, which has handlers of its own.
bool is_php(const Seen& process) {
  podinit::Str program = process.arguments.empty() ? "" : podinit::base_name(process.arguments[0]);
  return podinit::take_prefix(program, "php") && (program.empty() || podinit::is_digit(program[0]));
}

// These catch SIGTERM only for a trap, and run that after the foreground command. Others have ways of their own.
bool is_plain_shell(const Seen& script) {
  return podinit::is_one_of("sh dash ash bash busybox podinit-shell", podinit::base_name(script.arguments[0]));
}

// bash with an EXIT trap catches every deadly signal, and acts on it at once unless that has a trap of its own.
bool surely_defers_trap(const Seen& script) { return is_plain_shell(script) && !has_signal(script.caught, SIGVTALRM); }

// Under `set -m` a job has a group of its own, and no other mark.
bool may_be_job(const Seen& child, const Seen& script) {
  return has_signal(child.ignored, SIGINT) || child.group != script.group;
}

// How long an idler runs in all. Nothing for other programs, and for those that input or an event can end.
std::optional<Micros> lifetime_of(const Seen& process) {
  const bool is_tail = process.name.data() == podinit::Str("tail") ||
                       (process.is_idler() && podinit::base_name(process.arguments[0]) == "tail");
  const bool is_known = process.idles_beyond(0) && (process.program == podinit::Program::sleep || is_tail);
  return is_known ? std::optional(process.idles_for) : std::nullopt;
}

class Judge {
 public:
  Judge(const Snapshot& snapshot, const StopTerms& terms) : snapshot_(snapshot), terms_(terms) {}

  // What becomes of a process that gets the signal; with `to_group`, its process group gets it too.
  [[nodiscard]] Verdict of_process(const Seen& process, int signal, bool to_group) const {
    const std::string name = process.shown_name();
    const std::string sent = signal_text(signal);
    if (signal == SIGKILL) return {Outcome::stops, name + " gets SIGKILL"};
    if (process.suspended()) return {Outcome::may_hang, name + " is suspended", "resume it"};
    if (init_of(process) != Init::none) return of_init(process, signal);
    if (process.is_interactive() && signal != SIGHUP) return of_interactive(process, signal);
    if (has_signal(process.caught, signal)) {
      return process.is_shell() ? of_trap(process, signal, to_group) : of_handler(process, signal);
    }
    if (has_signal(process.handled(), signal)) {
      return {Outcome::may_hang, name + " blocks " + sent + ", and may never read it", try_it};
    }
    if (!has_signal(process.ignored, signal) && process.pid != 1) return {Outcome::stops, name + " dies of " + sent};
    return of_deaf(process, signal, to_group);
  }

 private:
  [[nodiscard]] static Verdict of_handler(const Seen& process, int signal) {
    // Their own handlers raise the signal again, which the kernel drops for PID 1.
    if (process.pid == 1 && (is_php(process) || is_node(process))) {
      const std::string runtime = is_php(process) ? "PHP" : "Node";
      return {Outcome::may_hang, runtime + " shows a handler even if the app has none", add_init};
    }
    return {Outcome::stops, process.shown_name() + " handles " + signal_text(signal)};
  }

  // No other init sends it the SIGHUP that ends it.
  [[nodiscard]] static Verdict of_interactive(const Seen& shell, int signal) {
    return {has_signal(shell.ignored, signal) ? Outcome::hangs : Outcome::may_hang,
            shell.shown_name() + " is an interactive shell",
            shell.parent_pid == 0 ? add_init : "make podinit its only init"};
  }

  // It ignores the signal, or is PID 1 and has no handler.
  [[nodiscard]] Verdict of_deaf(const Seen& process, int signal, bool to_group) const {
    const bool ignores = has_signal(process.ignored, signal);
    const std::string reason =
        process.shown_name() + (ignores ? " ignores " : " has no handler for ") + signal_text(signal);
    const Verdict hangs{Outcome::hangs, reason, ignores ? add_handler : add_init};
    const auto unless = [&](const std::string& doubt) { return Verdict{Outcome::may_hang, reason + doubt, hangs.fix}; };
    if (!ignores && process.hides_wait && !process.is_shell() && !process.is_idler()) {
      return unless(", but may be in sigwait");
    }
    if (to_group && (snapshot_.is_partial || has_hearing_child(process, signal))) {
      return unless(", but may end with its child");
    }
    const std::optional<Micros> lifetime = lifetime_of(process);
    return lifetime && !outlasts_grace(process, *lifetime) ? unless(", but ends soon") : hangs;
  }

  [[nodiscard]] Verdict of_trap(const Seen& script, int signal, bool to_group) const {
    const std::string name = script.shown_name();
    if (signal == SIGINT || (script.pid == 1 && !is_plain_shell(script))) {
      return {Outcome::may_hang, name + " may catch " + signal_text(signal) + " with no trap", try_it};
    }
    if (snapshot_.is_partial) return unseen_children(script);
    const Family children = snapshot_.children_of(script);
    const Family commands = foreground_of(script);
    if (children.empty()) return between_commands(script);
    Verdict verdict{Outcome::stops, name + " has a trap that can run"};
    for (const Seen* child : children) {
      if (std::ranges::count(commands, child) != 0) {
        verdict = worse(verdict, of_foreground(*child, script, signal, to_group));
      } else if (const Verdict job = of_process(*child, signal, to_group); job.outcome != Outcome::stops) {
        verdict = worse(verdict, {Outcome::may_hang, "a trap may wait, and " + job.reason, job.fix});
      } else if (!snapshot_.only_passes_time(*child) && !(to_group && child->group == script.group)) {
        verdict = worse(verdict, waits_for_job(*child));
      }
    }
    return verdict;
  }

  // A shell runs its trap only when the foreground command has ended.
  [[nodiscard]] Verdict of_foreground(const Seen& command, const Seen& script, int signal, bool to_group) const {
    const std::string name = command.shown_name();
    const std::optional<Micros> lifetime = lifetime_of(command);
    if (lifetime && *lifetime < terms_.time_left()) return {Outcome::stops, "a trap runs after a short sleep"};
    const bool is_signalled = to_group && command.group == script.group;
    if (is_signalled && of_process(command, signal, true).outcome == Outcome::stops) {
      return {Outcome::stops, "a trap runs when " + name + " has stopped"};
    }
    const bool is_sure = lifetime && outlasts_grace(command, *lifetime) && surely_defers_trap(script) &&
                         !may_be_job(command, script) && !script.waits_on_pipe && foreground_of(script).size() == 1;
    return is_sure ? Verdict{Outcome::hangs, "a trap is stuck behind " + name, free_trap} : behind_trap(command);
  }

  [[nodiscard]] Verdict of_init(const Seen& init, int signal) const {
    const InitOptions options(init, terms_.environment);
    const podinit::Config& config = options.config;
    const std::string name = init.shown_name();
    const Family children = snapshot_.children_of(init);
    const int sent = config.rewritten(signal);
    const bool is_ours = init_of(init) == Init::podinit;
    if (sent == 0) return {Outcome::may_hang, name + " drops " + signal_text(signal), "remove --rewrite"};
    if (is_ours && (config.stops_on_outside || has_signal(config.stop_signals, signal))) {
      return of_podinit(init, config, signal);
    }
    if (config.pause && (signal == SIGTERM || signal == SIGINT)) return {Outcome::stops, name + " only pauses"};
    if (snapshot_.is_partial || children.empty()) return unseen_children(init);
    Verdict verdict = of_process(*children[0], sent, config.signal_to == podinit::SignalTo::group_all);
    if (is_ours && verdict.outcome != Outcome::stops) {
      return {Outcome::may_hang, signal_text(signal) + " is not a stop request to podinit", "set PODINIT_STOP_SIGNAL"};
    }
    return verdict;
  }

  [[nodiscard]] Verdict of_podinit(const Seen& init, const podinit::Config& config, int signal) const {
    if (config.grace.value_or(podinit::never) < terms_.time_left()) {
      return {Outcome::stops, "podinit's --grace ends in time"};
    }
    if (snapshot_.is_partial) return unseen_children(init);
    const Family children = snapshot_.children_of(init);
    if (children.empty()) return {Outcome::stops, "podinit runs no command now"};
    if (signal == SIGTERM && config.stop_delay >= terms_.time_left()) {
      return {Outcome::may_hang, "--stop-delay fills the grace period", "shorten the delay"};
    }
    Verdict verdict{Outcome::stops, "podinit stops " + children[0]->shown_name()};
    const Forecast forecast =
        forecast_stop(snapshot_, init, config, signal, terms_.time_left(), [&](const Seen& program, int sent) {
          const Verdict own = of_process(program, sent, false);
          verdict = worse(verdict, own);
          return own.outcome == Outcome::stops;
        });
    if (verdict.outcome != Outcome::stops) return verdict;
    if (forecast.behind_trap != nullptr) return behind_trap(*forecast.behind_trap);
    if (forecast.awaited != nullptr) return waits_for_job(*forecast.awaited);
    if (forecast.ends_in_time || forecast.left == nullptr) return verdict;
    if (forecast.left == children[0] && has_signal(forecast.left->ignored, SIGTERM)) {
      const Verdict deaf = of_deaf(*forecast.left, SIGTERM, true);
      return {deaf.outcome, deaf.reason, add_grace};
    }
    return {Outcome::may_hang, "podinit would still be waiting for " + forecast.left->shown_name(), add_grace};
  }

  // podinit would signal a server there, so a look at the ports may tell more.
  [[nodiscard]] Verdict behind_trap(const Seen& command) const {
    return {Outcome::may_hang, "a trap may be stuck behind " + command.shown_name(), free_trap,
            !snapshot_.shows_ports && !command.is_idler()};
  }

  [[nodiscard]] bool outlasts_grace(const Seen& idler, Micros lifetime) const {
    return lifetime - idler.age > terms_.grace + shelf_life;
  }

  [[nodiscard]] bool has_hearing_child(const Seen& process, int signal) const {
    return std::ranges::any_of(snapshot_.children_of(process), [&](const Seen* child) {
      return !has_signal(child->ignored, signal) || has_hearing_child(*child, signal);
    });
  }

  [[nodiscard]] Family foreground_of(const Seen& script) const {
    Family commands = snapshot_.children_of(script);
    std::erase_if(commands, [&](const Seen* child) { return !defers_trap(*child, script); });
    return commands;
  }

  // /proc does not show whether the trap is `kill $job; wait` or just `wait`.
  static Verdict waits_for_job(const Seen& job) {
    return {Outcome::may_hang, "a trap may wait for " + job.shown_name() + " and not signal it", pass_it_on};
  }
  static Verdict unseen_children(const Seen& parent) {
    return {Outcome::unknown, "not all children of " + parent.shown_name() + " are seen", try_it, true};
  }
  static Verdict between_commands(const Seen& script) {
    return {Outcome::may_hang, script.shown_name() + " has a trap, and runs nothing now", try_it, true};
  }
  static Verdict worse(const Verdict& one, const Verdict& other) { return other.outcome < one.outcome ? other : one; }

  const Snapshot& snapshot_;
  const StopTerms& terms_;
};

// One that it catches on purpose, and that images name as their STOPSIGNAL; 0 if there is none.
// Shells and Python always catch SIGINT, and bash SIGHUP and SIGWINCH.
int other_stop_signal(const Seen& process) {
  const bool is_python =
      podinit::Str(process.name.data()).starts_with("python") || has_signal(process.ignored, SIGXFSZ);
  for (const int signal : {SIGQUIT, SIGINT, SIGUSR1, SIGUSR2, SIGHUP, SIGWINCH, podinit::first_realtime_signal + 3}) {
    const bool is_usual = signal == SIGINT ? process.is_shell() || is_python
                                           : process.is_shell() && (signal == SIGHUP || signal == SIGWINCH);
    if (has_signal(process.caught, signal) && !is_usual) return signal;
  }
  return 0;
}

Verdict judge_processes(const Snapshot& snapshot, const StopTerms& terms) {
  const Seen* first = snapshot.first(terms.shares_pids);
  if (first == nullptr) return {Outcome::unknown, snapshot.why_unread, try_it};
  if (!first->shows_masks) return {Outcome::unknown, "its /proc shows no signal handlers", try_it};
  Verdict verdict = Judge(snapshot, terms).of_process(*first, terms.signal, false);
  if (terms.signal_of_image != 0) {
    const Verdict other = Judge(snapshot, terms).of_process(*first, terms.signal_of_image, false);
    if (other.outcome != verdict.outcome) {
      return {Outcome::may_hang, "it depends on whether the runtime follows lifecycle.stopSignal", try_it};
    }
  }
  if (verdict.outcome != Outcome::hangs) return verdict;
  if (terms.hook == Hook::other) return {Outcome::may_hang, verdict.reason + ", but has a preStop hook", verdict.fix};
  const Family children = snapshot.children_of(*first);
  const Seen& app = init_of(*first) != Init::none && !children.empty() ? *children[0] : *first;
  const int other = terms.signal_is_assumed && !has_signal(app.caught, SIGTERM) ? other_stop_signal(app) : 0;
  if (other == 0) return verdict;
  return {Outcome::may_hang, "it stops only if its STOPSIGNAL is " + signal_text(other), "let crane read the image"};
}

}  // namespace

Verdict judge(const Snapshot& snapshot, const StopTerms& terms) {
  if (terms.grace == 0) return {Outcome::stops, "it has no grace period"};
  Verdict verdict = judge_processes(snapshot, terms);
  if (terms.hook_sleeps >= terms.grace && verdict.outcome != Outcome::hangs) {
    // A hook whose program is missing ends at once.
    const bool is_sure = terms.hook == Hook::sleep_action || (snapshot.has_shell && !snapshot.processes.empty());
    return {is_sure ? Outcome::hangs : Outcome::may_hang, "preStop sleeps the whole grace period", "shorten the sleep"};
  }
  if (terms.hook == Hook::other && verdict.outcome == Outcome::stops) {
    return {Outcome::may_hang, "it stops once its preStop hook has ended", "time the hook"};
  }
  return verdict;
}

bool podinit_would_fix(const Snapshot& snapshot, const StopTerms& terms) {
  const Seen* first = snapshot.first(terms.shares_pids);
  if (first == nullptr || !first->shows_masks || init_of(*first) == Init::podinit) return false;
  const bool must_be_pid_1 = podinit::is_one_of("init systemd s6-svscan runit", first->name.data());
  StopTerms under_podinit = terms;
  under_podinit.shares_pids = false;
  return !must_be_pid_1 && judge(with_podinit(snapshot, *first), under_podinit).outcome == Outcome::stops;
}

const char* word_for(Outcome outcome) {
  switch (outcome) {
    case Outcome::hangs: return "hangs";
    case Outcome::may_hang: return "may hang";
    case Outcome::unknown: return "unknown";
    case Outcome::stops: return "stops";
  }
  return "";
}

}  // namespace plugin
