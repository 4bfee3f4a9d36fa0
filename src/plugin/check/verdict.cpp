#include "plugin/check/verdict.h"

#include <algorithm>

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
constexpr const char* free_trap = "exec it, or use & wait";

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

// A script starts a job with SIGINT ignored, or under `set -m` in a group of its own. Some programs reset the signal.
bool is_surely_job(const Seen& child, const Seen& script) {
  return script.waits_for_jobs || (has_signal(child.ignored, SIGINT) && !has_signal(script.ignored, SIGINT));
}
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

  // It ignores the signal, or is PID 1 and has no handler.
  [[nodiscard]] Verdict of_deaf(const Seen& process, int signal, bool to_group) const {
    const bool ignores = has_signal(process.ignored, signal);
    const std::string reason =
        process.shown_name() + (ignores ? " ignores " : " has no handler for ") + signal_text(signal);
    const Verdict hangs{Outcome::hangs, reason, ignores ? add_handler : add_init};
    const auto unless = [&](const std::string& doubt) {
      return Verdict{Outcome::may_hang, reason + doubt, hangs.mend};
    };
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
    if (script.is_interactive()) return {Outcome::may_hang, name + " is an interactive shell", add_init};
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
        verdict = worse(verdict, {Outcome::may_hang, "a trap may wait, and " + job.reason, job.mend});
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
                         !may_be_job(command, script) && foreground_of(script).size() == 1;
    const char* mend = command.is_idler() ? "use & wait, or podinit" : free_trap;
    if (is_sure) return {Outcome::hangs, "a trap is stuck behind " + name, mend};
    return {Outcome::may_hang, "a trap may be stuck behind " + name, mend};
  }

  [[nodiscard]] Verdict of_init(const Seen& init, int signal) const {
    const InitPlan plan = plan_of_init(init, signal, terms_.environment);
    const std::string name = init.shown_name();
    const Family children = snapshot_.children_of(init);
    if (plan.sends == 0) return {Outcome::may_hang, name + " drops " + signal_text(signal), "remove --rewrite"};
    if (plan.is_request) return of_podinit(init, plan);
    if (plan.pauses && (signal == SIGTERM || signal == SIGINT)) return {Outcome::stops, name + " only pauses"};
    if (snapshot_.is_partial || children.empty()) return unseen_children(init);
    Verdict verdict = of_process(*children[0], plan.sends, plan.to == podinit::SignalTo::group_all);
    if (init_of(init) == Init::podinit && verdict.outcome != Outcome::stops) {
      return {Outcome::may_hang, signal_text(signal) + " is no stop request to podinit", "set PODINIT_STOP_SIGNAL"};
    }
    return verdict;
  }

  [[nodiscard]] Verdict of_podinit(const Seen& init, const InitPlan& plan) const {
    if (plan.kills_after < terms_.time_left()) return {Outcome::stops, "podinit's --grace ends in time"};
    if (snapshot_.is_partial) return unseen_children(init);
    const Family children = snapshot_.children_of(init);
    if (children.empty()) return {Outcome::stops, "podinit runs no command now"};
    if (plan.delay >= terms_.time_left()) {
      return {Outcome::may_hang, "--stop-delay fills the grace period", "shorten the delay"};
    }
    const Seen& command = *children[0];
    if (is_deaf_to_podinit(command, plan) && !plan.pauses) {
      const Verdict deaf = of_deaf(command, SIGTERM, true);
      return {deaf.outcome, deaf.reason, add_grace};
    }
    Verdict verdict = under_podinit(command, plan);
    for (const Seen* orphan : children) verdict = worse(verdict, under_podinit(*orphan, plan));
    return verdict;
  }

  // podinit trusts a program with a handler, reaches past a shell, and kills what is left and ignores the signal.
  [[nodiscard]] Verdict under_podinit(const Seen& process, const InitPlan& plan) const {
    const int signal = has_signal(process.ignored, plan.sends) ? SIGTERM : plan.sends;
    const std::string name = process.shown_name();
    Verdict verdict{Outcome::stops, "podinit stops " + name};
    if (is_deaf_to_podinit(process, plan)) {
      if (!is_in_time(plan.drain, plan)) return {Outcome::may_hang, name + " ignores SIGTERM", "shorten --drain"};
    } else if (!process.is_shell() && (has_signal(process.handled(), signal) || init_of(process) != Init::none)) {
      return of_process(process, signal, false);
    }
    const bool has_trap = process.is_script() && has_signal(process.caught, signal);
    const Family commands = has_trap ? foreground_of(process) : Family{};
    for (const Seen* child : snapshot_.children_of(process)) {
      if (has_trap && is_deaf_to_podinit(*child, plan)) {
        return {Outcome::may_hang, "a trap may wait, and " + child->shown_name() + " ignores SIGTERM", add_grace};
      }
      if (std::ranges::count(commands, child) != 0 && !is_freed_by_podinit(*child, process, plan)) {
        return {Outcome::may_hang, "a trap may be stuck behind " + child->shown_name(), free_trap};
      }
      verdict = worse(verdict, under_podinit(*child, plan));
    }
    return verdict;
  }

  // An idler gets the signal at once, and a shorter sleep may end. A server's port does not show in a snapshot.
  [[nodiscard]] bool is_freed_by_podinit(const Seen& command, const Seen& script, const InitPlan& plan) const {
    if (plan.to == podinit::SignalTo::group_all && command.group == script.group) return true;
    if (!command.idles_beyond(0)) return false;
    const Micros spared =
        plan.to == podinit::SignalTo::child ? podinit::never : std::min(plan.head_start, podinit::usual_head_start);
    const bool is_always_cut = command.idles_for == podinit::never && spared != podinit::never;
    return is_always_cut || is_in_time(std::min(command.idles_for, spared), plan);
  }

  [[nodiscard]] static bool is_deaf_to_podinit(const Seen& process, const InitPlan& plan) {
    return has_all(process.ignored, {plan.sends, SIGTERM}) && !process.is_interactive();
  }

  [[nodiscard]] bool is_in_time(Micros wait, const InitPlan& plan) const {
    return podinit::after(plan.delay, wait) < terms_.time_left();
  }

  [[nodiscard]] bool outlasts_grace(const Seen& idler, Micros lifetime) const {
    return lifetime - idler.age > terms_.grace + shelf_life;
  }

  [[nodiscard]] bool has_hearing_child(const Seen& process, int signal) const {
    return std::ranges::any_of(snapshot_.children_of(process), [&](const Seen* child) {
      return !has_signal(child->ignored, signal) || has_hearing_child(*child, signal);
    });
  }

  // A script starts nothing while it waits for a command, so only the children after its last job can be that.
  [[nodiscard]] Family foreground_of(const Seen& script) const {
    Family commands;
    for (const Seen* child : snapshot_.children_of(script)) {
      commands.push_back(child);
      if (is_surely_job(*child, script)) commands.clear();
    }
    return commands;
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
  if (verdict.outcome != Outcome::hangs) return verdict;
  if (terms.hook == Hook::other) return {Outcome::may_hang, verdict.reason + ", but has a preStop hook", verdict.mend};
  const int other = terms.signal_is_assumed && !has_signal(first->caught, SIGTERM) ? other_stop_signal(*first) : 0;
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
