// What must hold in every stop, each as a user would state it.
#include <algorithm>

#include "sim/judge.h"

namespace sim {
namespace {

// The longest that podinit may take to notice something. The model's slow scans stand for a large container.
constexpr Micros moment = 2 * second;
constexpr Micros five_seconds = 5 * second;

bool is_shell(const Task& task) { return task.is_script() || task.is_interactive(); }

bool heeds_term(const Task& task) {
  return !task.ignores(SIGTERM) && task.manner != Manner::blocks && !task.no_permission;
}

}  // namespace

// No option, and no missing /proc, has told podinit to go past a parent.
bool Judge::trusts_parents() const {
  const bool is_drained = !run_.command_lives && (requests_ == 0 || run_.drains_unasked || config_.drain_given);
  return has_proc_ && !config_.head_start && config_.signal_to != SignalTo::group_all && !is_drained &&
         kernel_.now < run_.halfway;
}

Micros Judge::head_start() const { return run_.halfway == never && !config_.grace ? five_seconds : 0; }

bool Judge::is_saving(const Known& one) { return one.stopping && !is_shell(one) && !one.no_permission; }

bool Judge::frees_a_stuck_script(const Known& one) const {
  const auto is_reached_trap = [&](const Known& script) {
    const bool below_shells = !any_ancestor(script, [&](const Known& above) {
      return !above.gone && !has_signal(above.got, SIGKILL) && !is_shell(above) && elder_of(script) == &above;
    });
    return script.is_script() && script.got != 0 && script.manner != Manner::dies && below_shells;
  };
  if (config_.signal_to == SignalTo::child || !any_ancestor(one, is_reached_trap)) return false;
  const Micros head_start_end = run_.stop_at + head_start();
  const bool outlasts_it = one.ends_at > head_start_end || kernel_.now >= head_start_end;
  if (one.is_interactive() || (one.is_idler() && one.lasts > head_start() && outlasts_it)) return true;
  const auto in_its_tree = [&](const Known& other) { return other.id == one.id || descends(other, one); };
  const bool serves = anyone([&](const Known& other) { return other.listens && in_its_tree(other); });
  const bool works = anyone([&](const Known& other) {
    const bool is_short = other.is_idler() && other.lasts <= head_start();
    return in_its_tree(other) && (is_short || (other.program == Program::other && !other.filters));
  });
  return kernel_.now >= head_start_end && (serves || (one.is_script() && !works));
}

// It is an interactive shell that no worker runs, or a job of one or of a terminal's leader.
bool Judge::is_on_a_terminal(const Known& one) const {
  const auto is_prompt = [&](const Known& shell) {
    const Known* elder = elder_of(shell);
    const bool of_worker = elder != nullptr && !elder->gone && !is_shell(*elder) && !shell.by_exec;
    return shell.is_interactive() && !of_worker;
  };
  const auto leads = [](const Known& above) { return above.has_terminal && above.group == above.session; };
  return is_prompt(one) || any_ancestor(one, is_prompt) || any_ancestor(one, leads);
}

void Judge::nobody_else_while_the_command_lives(const Known& one) const {
  require(!run_.command_lives || one.id == run_.command || frees_a_stuck_script(one) || is_on_a_terminal(one),
          "while the command lives, nobody else gets a signal, except behind a stuck script");
}

void Judge::parents_go_first(const Known& one) const {
  const Known* parent = elder_of(one);
  const bool has_parent = parent != nullptr && parent->pid == one.parent && !has_signal(parent->got, SIGKILL);
  require(!has_parent || frees_a_stuck_script(one) || is_on_a_terminal(one), "a parent that lives is trusted");
}

void Judge::nobody_gets_it_twice(const Known& one, int signal) const {
  const bool may_repeat = requests_ + (run_.timed_out ? 1 : 0) > 1 && run_.command_lives;
  require(signal != SIGTERM || !has_signal(one.got, SIGTERM) || may_repeat || !heeds_term(one) || one.caught_in_fork,
          "nobody gets SIGTERM twice from podinit for one request");
  const bool has_had_it = one.manner == Manner::saves_once && one.stopping && one.of_command && one.got == 0;
  require(!has_had_it || !trusts_parents() || !one.steady || is_on_a_terminal(one),
          "no signal kills a save whose handler has gone");
  const Known* parent = elder_of(one);
  const bool by_trap = one.stopping && one.of_command && one.got == 0 && parent != nullptr && parent->is_script() &&
                       parent->manner == Manner::tells && parent->steady;
  require(!by_trap || !trusts_parents() || !one.steady || is_on_a_terminal(one) ||
              kernel_.now >= run_.stop_at + head_start(),
          "a save that a trap has begun has the head start");
}

// Its log filter, its daemon, and for the head start the background job of its script.
void Judge::helpers_outlast_a_save(const Known& one) const {
  if (run_.command_lives || !trusts_parents() || is_on_a_terminal(one) || frees_a_stuck_script(one)) return;
  const auto has_had_it = [](const Known& above) { return above.got != 0; };
  const auto is_served = [&](const Known& app) {
    const bool is_due =
        app.steady && app.is_orphan() && app.manner == Manner::saves && !is_shell(app) && !app.no_permission;
    if (!(is_saving(app) || is_due) || app.id == one.id || descends(app, one) || app.input != 0 || !app.of_command) {
      return false;
    }
    if (one.input != 0 && app.output == one.input) {
      return !any_ancestor(app, [&](const Known& above) { return above.input == one.input; });
    }
    if (!one.of_command) return one.born_at + start_time_step < run_.stop_at && !any_ancestor(one, has_had_it);
    return one.elder == app.elder && one.background && !one.was_foreground && app.was_foreground && app.steady &&
           !elder_of(app)->running && kernel_.now < run_.stop_at + head_start();
  };
  require(!anyone(is_served), "what an app needs for its save outlasts that save");
}

void Judge::clean_up_has_its_time(const Known& one) const {
  const Known* parent = elder_of(one);
  if (parent == nullptr || !one.is_flush || one.born_at <= parent->got_at) return;
  require(!trusts_parents() || kernel_.now >= after(one.born_at, config_.drain) || frees_a_stuck_script(one),
          "clean-up that the signal has started has --drain");
}

void Judge::only_a_limit_kills(const Known& one) const {
  if (kernel_.now >= run_.deadline || one.born_at >= scanned_at_) return;
  require(!run_.command_lives, "only the user's deadline kills while the command lives");
  require(config_.drain != never, "only the user's deadline kills under --drain never");
  const bool in_session =
      one.by_exec && !config_.pause &&
      (one.has_terminal || any_ancestor(one, [](const Known& above) { return above.has_terminal; }));
  const bool is_limited = requests_ == 0 || run_.drains_unasked || config_.drain_given || in_session;
  const bool acts_on_it = heeds_term(one) && one.steady;
  require(!has_proc_ || is_limited || !acts_on_it, "nobody who acts on the signal is killed, unless there is a limit");
  const bool was_awaited = one.of_command && one.is_orphan() && one.input == 0 && !one.stopping &&
                           run_.halfway == never && config_.head_start != never &&
                           !any_ancestor(one, [](const Known& above) { return has_signal(above.got, SIGKILL); });
  require(!was_awaited || (one.got_at != never ? kernel_.now >= after(one.got_at, config_.drain) : !has_proc_),
          "an orphan is killed only --drain after its signal");
}

void Judge::outsiders_are_spared(const Task& task) const {
  require(task.origin != Origin::unrelated, "no unrelated process is signalled");
  const bool is_debugging = task.origin == Origin::exec_session && (run_.retrying || run_.held) && !config_.pause;
  require(!is_debugging, "a hold and a retry spare whoever is debugging");
}

void Judge::check_signal(const Known& one, int signal) const {
  if (signal == SIGKILL) return only_a_limit_kills(one);
  if (signal == SIGCONT) return require(!has_proc_ || one.suspended, "SIGCONT goes only to a suspended process");
  require(!run_.command_lives || kernel_.now >= run_.stop_at, "--stop-delay holds a request back");
  nobody_gets_it_twice(one, signal);
  if (!trusts_parents() || signal == SIGHUP) return;
  require(!one.in_gap || one.manner == Manner::dies || one.ignores(signal) || one.id == run_.command ||
              kernel_.now > one.born_at + 400 * millisecond,
          "no signal is swallowed between fork and exec");
  nobody_else_while_the_command_lives(one);
  parents_go_first(one);
  helpers_outlast_a_save(one);
  clean_up_has_its_time(one);
}

// The command, an orphan of its that nothing needs, and the idler or server in the way of its trap.
void Judge::nobody_waits_in_vain(const Known& one, const Task& now) const {
  if (run_.stop_at == never || run_.retrying || kernel_.now >= run_.deadline) return;
  if (one.id == run_.command && run_.command_lives) {
    require(one.got != 0 || kernel_.now < run_.stop_at + 10 * millisecond, "the command gets the signal at once");
    require(one.got == 0 || !now.ignores(SIGINT) || has_signal(one.got, SIGTERM) || !has_signal(one.got, SIGINT),
            "whoever ignores the signal gets SIGTERM in its place");
  }
  if (one.got != 0 || one.id == run_.command || elder_of(one) == nullptr) return;
  const Known& parent = *elder_of(one);
  const Micros quiet = kernel_.now - changed_at_;
  const bool was_killed = parent.gone && parent.got != 0 && parent.manner == Manner::dies && parent.status > 128;
  require(!was_killed || !one.was_foreground || one.input != 0 || one.has_terminal || run_.command_lives ||
              quiet < moment || now.stopping || one.born_at > parent.got_at - moment,
          "a script that forks and has no trap ends with its command at once");
  if (!one.of_command || !one.steady) return;
  const bool is_due =
      one.input == 0 && !one.stopping && !one.has_terminal && run_.command_lives && quiet >= 300 * millisecond;
  require(!is_due || config_.signal_to == SignalTo::child || one.group != known_.at(run_.command).group ||
              kernel_.now < after(run_.stop_at + moment, config_.head_start.value_or(never)),
          "a head start that was given ends for the whole group");
  require(!is_due || config_.head_start == never || run_.deadline < run_.stop_at + 2 * moment ||
              kernel_.now < run_.deadline - 500 * millisecond,
          "everyone has a last call before the user's deadline");
  const bool is_plain = one.input == 0 && one.manner == Manner::dies && !one.background && !is_on_a_terminal(one);
  const bool is_alone = parent.gone && (one.was_foreground || !parent.is_script()) && !run_.command_lives;
  require(!is_plain || !is_alone || one.has_terminal || quiet < moment,
          "an orphan gets the signal once the command has ended");
  const bool blocks_trap = parent.id == run_.command && parent.deferred != 0 && now.foreground && one.input == 0 &&
                           run_.command_lives && config_.signal_to != SignalTo::child && !parent.suspended;
  if (!blocks_trap || one.has_terminal) return;
  require(!one.is_idler() || now.ends_at < run_.stop_at + five_seconds + moment || quiet < moment,
          "a trap behind an idler runs at once");
  require(!one.listens || one.stopping || config_.head_start == never || quiet < five_seconds + moment,
          "a trap behind a server runs after the head start");
}

// If every process would end on the signal, and every parent passes it on or dies, the stop ends.
void Judge::podinit_never_sits_idle() const {
  const Micros longest_wait = std::max(five_seconds, config_.drain);
  if (kernel_.now < after(changed_at_ + moment, longest_wait) || config_.head_start == never) return;
  if (run_.drain_began_at != never) {
    const auto is_to_blame = [&](const Known& one) {
      return (one.stopping || one.deferred != 0 || one.got != 0) && (heeds_term(one) || !one.steady);
    };
    require(run_.deadline != never || anyone(is_to_blame), "podinit waits only for a process that acts on the signal");
  }
  if (!run_.command_lives || run_.stop_at == never || config_.signal_to == SignalTo::child) return;
  const Known& command = known_.at(run_.command);
  const auto is_busy = [&](const Known& one) {
    const bool has_child = anyone([&](const Known& child) { return child.parent == one.pid; });
    const bool idles = one.is_script() ? has_child && !one.running : one.program == Program::idler;
    return one.origin != Origin::exec_session &&
           !(idles && one.of_command && one.input == 0 && (one.got == 0 || &one == &command) && !one.has_terminal &&
             !one.suspended && one.steady);
  };
  require(!command.is_script() || !command.handles(SIGTERM) || anyone(is_busy),
          "a trap does not wait for ever for scripts and idlers");
}

void Judge::limits_are_kept() const {
  require(kernel_.now < after(run_.deadline, 2 * moment) || run_.held, "the stop ends at the user's deadline");
  const Micros longest_drain = config_.drain != never ? 6 * config_.drain + 2 * moment : never;
  require(!run_.drains_unasked || kernel_.now < after(run_.drain_began_at, longest_drain) || run_.held,
          "a drain that began with no request ends, also if one comes");
  require(run_.drain_began_at == never || !kernel_.tasks.empty() || scanned_at_ < run_.drain_began_at ||
              anyone([](const Known&) { return true; }),
          "podinit exits when the last process is gone");
}

void Judge::on_hang_up(const Task& victim, const Task& whose_end) {
  const auto cause = known_.find(whose_end.id);
  const auto job = known_.find(victim.id);
  if (cause == known_.end() || job == known_.end() || cause->second.got == 0 || whose_end.status <= 128) return;
  if (!has_proc_ || run_.retrying || victim.no_permission || !descends(victim, whose_end)) return;
  if (job->second.is_orphan() || whose_end.status == 128 + SIGKILL) return;
  if (!victim.steady || victim.born_at >= run_.stop_at || run_.stop_at == never) return;
  require(!victim.suspended, "a suspended job is resumed before its parent ends");
  const bool is_limited = config_.drain_given || (victim.by_exec && !config_.pause);
  require(!trusts_parents() || is_limited || victim.manner != Manner::saves || is_shell(victim),
          "no hang-up cuts a save short");
}

void Judge::on_exit(std::optional<int> status) const {
  const bool is_passed_up = std::ranges::count(failed_saves_, status) != 0;
  require(is_passed_up || (status == status_ && !must_pass_up_) || config_.pause,
          "the exit status is the command's, or that of a save that failed behind it");
  for (const Task& task : kernel_.tasks) {
    const bool left = kernel_.is_alive(task) && task.origin != Origin::unrelated && !task.no_permission;
    require(!left || !has_proc_ || task.born_at >= scanned_at_, "nobody is left behind");
  }
}

}  // namespace sim
