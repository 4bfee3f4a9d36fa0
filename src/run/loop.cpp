#include "run/loop.h"

#include <sys/prctl.h>

#include <algorithm>
#include <climits>

#include "base/status.h"
#include "launch/spawn.h"
#include "os/clock.h"

namespace podinit {
namespace {

using Kind = Event::Kind;

// Then signals and timers have a turn, however fast orphans die.
constexpr int most_reaped_in_a_row = 256;

constexpr std::size_t most_processes = 65536;

// The kernel hands out the lowest signal first, so a storm of SIGHUP could hide a SIGTERM. A sweep takes one of each
// kind. It costs a call, so while the command runs, most turns take a single signal.
constexpr unsigned turns_per_sweep = 16;

}  // namespace

Loop::Loop(const Config& config, char** environment, Log& log)
    : config_(config),
      log_(log),
      memory_({::getpid(), ::getpgrp()}),
      core_(config, memory_, *this),
      confiner_(config, environment, log),
      prober_(config),
      exit_reporter_(log),
      messages_(config, prober_, log),
      stop_messages_(memory_.table(), log),
      control_(*this, terminal_) {}

int Loop::run() {
  Result<> prepared = prepare();
  if (const int status = prepared && config_.confines() ? confiner_.confine(signals_) : 0) return status;
  if (prepared) prepared = prepare_confined();
  if (!prepared) {
    log_.failure(Log::Level::error, "cannot start: {}: {e}", {prepared.error().operation, prepared.code()});
    return status::refused;
  }

  const int early = signals_.take(config_.idle_stop_signals(), 0);
  dispatch({Kind::start, early == SIGWINCH && signals_.from_terminal() ? 0 : early});
  if (core_.phase() == Phase::paused) let_go();
  while (core_.phase() != Phase::done) turn();
  terminal_.take_back();
  return_to_directory();  // for a relative --termination-log
  return core_.exit_status().value_or(status::refused);
}

Result<> Loop::prepare() {
  // An exec keeps both, and under --exec the command is to find them as its caller left them.
  TRY(reset_signal_actions(config_.exec ? signal_bit(SIGCHLD) : all_signals));
  if (!memory_.table().self.is_init() && !config_.exec) {
    const Result<> adopting = SYS(prctl, PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    if (!adopting && adopting.code() != EINVAL) return adopting;  // an emulator may not know the call
  }
  terminal_.open();
  if (config_.may_hold()) control_.prompt.open();
  if (!config_.targets.empty()) {
    TRY_LET(storage, prober_.prepare());
    core_.use_storage(storage);
  }
  const auto is_relative = [](Str path) { return !path.empty() && path.front() != '/'; };
  const Str program = config_.command != nullptr ? config_.command[0] : "";
  if (config_.listens() || is_relative(config_.termination_log) || (is_relative(program) && contains(program, '/'))) {
    remember_directory();
  }
  return {};
}

// A change of ids clears the parent-death signal, and a socket carries the ids of whoever made it listen.
Result<> Loop::prepare_confined() {
  if (config_.parent_death_signal != 0) TRY(SYS(prctl, PR_SET_PDEATHSIG, config_.parent_death_signal, 0, 0, 0));
  return config_.listens() ? control_.server.listen() : Result<>();
}

void Loop::remember_directory() {
  directory_ = Pages(PATH_MAX);
  if (!directory_.empty()) SYS_RAW(getcwd, directory_.as().data(), PATH_MAX).ignore();
}

void Loop::return_to_directory() {
  if (!directory_.empty() && !config_.may_retry()) SYS(chdir, directory_.as().data()).ignore();
}

Status Loop::status() const {
  const Str directory = directory_.empty() ? "" : directory_.as().data();
  return {config_, core_.state(), memory_, prober_, directory, log_.failures(), now_};
}

void Loop::turn_until(Micros deadline) {
  deadline = std::min({deadline, core_.deadline(), inquiry_.tend(report_due_at())});
  const Micros timeout = more_to_reap_ ? 0 : time_left(deadline);
  time_has_passed_ = true;
  config_.listens() ? turn_with_control(timeout) : take_signals(timeout);
  if (more_to_reap_) reap();
  if (time_left(core_.deadline()) == 0) dispatch({Kind::time});
}

Micros Loop::time_left(Micros deadline) const { return deadline <= now_ ? 0 : time_until(deadline); }

void Loop::turn_with_control(Micros timeout) {
  std::array<pollfd, ControlHandler::most_descriptors + 1> watched;
  timeout = std::min(timeout, control_.watch(watched));
  watched.back() = {signals_.descriptor(), POLLIN, 0};
  const Result<> ready = watched.back().fd >= 0 ? wait_for(watched, timeout) : Error{"signalfd", EMFILE};
  const bool can_wait = ready || ready.code() == EINTR;
  // Signals first, so that no client delays a stop. Where there is no waiting for both, the control handler is polled.
  take_signals(can_wait ? 0 : std::min(timeout, 100 * millisecond));
  for (pollfd& entry : watched) entry.revents = can_wait ? entry.revents : short{POLLIN};
  control_.serve(watched);
}

void Loop::take_signals(Micros timeout) {
  const bool sweep = ++turns_ % turns_per_sweep == 0;
  SignalSet open = all_signals;
  while (const int signal = signals_.take(open, std::exchange(timeout, 0))) {
    open &= ~signal_bit(signal);
    on_signal(signal);
    if (!sweep && core_.phase() == Phase::running) return;
  }
}

void Loop::dispatch(Event event) {
  for (answer_ = event; answer_ && core_.phase() != Phase::done;) {
    // These two only sum up, or act on, what has just been seen.
    const bool follows = answer_->kind == Kind::reaped || (answer_->kind == Kind::time && core_.deadline() <= now_);
    if (std::exchange(time_has_passed_, false) || !follows) now_ = std::max(now_, read_clock());
    core_.step(*std::exchange(answer_, std::nullopt), now_);
  }
}

void Loop::on_signal(int signal) {
  if (signal == SIGCHLD) return reap();
  // After `fg`, the shell has given the terminal to podinit.
  if (signal == SIGCONT && core_.command() != 0) terminal_.lend_to(core_.command());
  if (signal == SIGCONT && core_.phase() == Phase::held && control_.prompt.watch().fd < 0) control_.prompt.offer();
  dispatch({.kind = Kind::signal,
            .value = signal,
            .from_terminal = signals_.from_terminal(),
            .from_outside = signals_.from_outside()});
  log_.debug("received {s}", {signal});
}

void Loop::reap() {
  more_to_reap_ = true;
  ChildChange change;
  for (int count = 0; count < most_reaped_in_a_row && more_to_reap_; ++count) {
    change = next_child_change();
    more_to_reap_ = change.pid != 0;
    if (more_to_reap_) on_child(change);
  }
  if (core_.phase() == Phase::running && !core_.state().stopping) return;  // the command is a child, so some are left
  dispatch({Kind::reaped, change.kind != ChildChange::Kind::no_children ? 1 : 0});
}

void Loop::on_child(const ChildChange& change) {
  const bool ended = change.kind == ChildChange::Kind::ended;
  if (change.pid == control_.prompt.shell()) return on_prompt_shell(change);
  if (const auto index = ended ? prober_.finish(change.pid) : std::nullopt) {
    dispatch({.kind = Kind::probed, .value = static_cast<int>(*index), .result = &prober_.found(*index)});
    if (core_.phase() == Phase::paused) let_go();
    return;
  }
  if (change.pid != core_.command()) {
    const std::optional<Str> failed = ended ? core_.name_if_failed(change.pid, change.status) : std::nullopt;
    if (failed) stop_messages_.report_failure(*failed, change);
    const Log::Level level = config_.warns_of_orphans ? Log::Level::warning : Log::Level::debug;
    if (ended) log_.write(level, "reaped pid {}: status {}", {change.pid, change.status});
    if (ended && core_.state().stopping) {
      dispatch({.kind = Kind::orphan_ended, .value = change.pid, .status = change.status});
    }
    return;
  }
  if (ended) on_command_ended(change);
  dispatch({ended ? Kind::ended : Kind::suspended, ended ? change.status : change.signal,
            terminal_.is_lent() && control_.prompt.shell() == 0});
}

void Loop::on_command_ended(const ChildChange& change) {
  log_.info("the command has ended: status {}", {change.status});
  if (change.status == 0 || config_.is_ok(change.status)) return;
  const int signal = change.status - status::of_signal(0);
  const bool by_terminal = (signal == SIGINT || signal == SIGQUIT) && terminal_.is_lent();
  return_to_directory();
  exit_reporter_.examine(launch_terms(), change,
                         by_terminal || (signal > 0 && signal <= last_signal && core_.was_sent(signal)));
}

void Loop::on_prompt_shell(const ChildChange& change) {
  if (change.kind == ChildChange::Kind::suspended) return signal(-change.pid, SIGCONT);
  control_.prompt.on_shell_ended(change.status);
  // A retry from inside the shell began in the background.
  if (core_.command() == 0) return;
  terminal_.lend_to(core_.command());
  signal(-core_.command(), SIGCONT);
}

// So that podinit keeps no volume busy, and no pipe or socket open that the command has closed.
void Loop::let_go() {
  if (config_.may_retry()) return;  // a retry needs them
  SYS(chdir, "/").ignore();
  if (!config_.listens()) confiner_.release();
  close_inherited(terminal_.fd(), config_.listens() || signals_.has_descriptor());
}

void Loop::signal(Pid target, int signal) {
  if (SYS(kill, target, signal).code() == EPERM) messages_.cannot_signal(target);
  log_.debug("sent {s} to {} {}", {signal, target < 0 ? "group" : "pid", target < 0 ? -target : target});
}

void Loop::launch() {
  if (core_.state().exit_status) return_to_directory();  // for a retry after `ctl hold`
  Launch terms = launch_terms();
  terms.own_group = !config_.exec;
  if (terms.own_group) terms.terminal = terminal_.lend();
  exit_reporter_.before_launch(memory_.table().self.is_init());
  const Result<Spawned> spawned = config_.exec ? become(terms) : spawn(terms);
  const Spawned* const child = spawned.get();
  if (child == nullptr) {
    report_failed_launch(terms, spawned.error(), log_);
    answer_ = {Kind::launch_failed, status_of_failure(spawned.error())};
    return;
  }
  log_.info("started the command as pid {}", {child->pid});
  exit_reporter_.after_launch(*child);
  let_go();
  answer_ = {Kind::launched, child->pid};
}

// Less, under a limit on the address space. With none, a stop goes on as if there were no /proc.
void Loop::make_room() {
  for (std::size_t count = most_processes; storage_.empty() && count >= 64; count /= 32) {
    storage_ = Pages(Memory::storage_size(count));
    memory_.use_storage(storage_.as<std::byte>());
  }
}

const ProcessTable& Loop::read_processes(Scope scope) {
  const Presence presence = find_presence(memory_.table().self, core_.command_group(), core_.command() != 0);
  if (presence.anyone) make_room();
  memory_.table().helper = inquiry_.helper();
  scan_processes(memory_.table(), presence, scope);
  return memory_.table();
}

void Loop::scan(Scope scope) {
  read_processes(scope);
  answer_ = {Kind::scanned};
}

void Loop::probe(std::size_t index) {
  if (prober_.start(index, launch_terms())) return;
  answer_ = {.kind = Kind::probed, .value = static_cast<int>(index), .result = &prober_.found(index)};
}

void Loop::read_hold_file() {
  answer_ = {Kind::hold_file_read, static_cast<int>(podinit::read_hold_file(config_.hold_file, log_))};
}

void Loop::say(Notice notice, std::int64_t value) {
  if (notice == Notice::hold_ended) control_.prompt.withdraw();
  if (notice == Notice::slow) return return_to_directory();  // for a relative --termination-log
  if (notice == Notice::named_all) return stop_messages_.report_slow_stop(value != 0, likely_cause());
  if (notice == Notice::timed_out) return messages_.say_timed_out(likely_cause());
  messages_.say(notice, value);
  if (notice != Notice::hold_began) return;
  take_terminal();
  status().announce_hold(log_, control_.prompt.exists());
  release_unused_stack();
  control_.prompt.offer();
}

void Loop::take_terminal() {
  if (control_.prompt.shell() == 0) terminal_.take_back();
}

void Loop::suspend(int signal) {
  if (signal != SIGSTOP && (!terminal_.exists() || control_.prompt.shell() != 0)) return;
  const Pid command = core_.command();
  // `fg` on a running job sends no signal, so the command's first read is the first that podinit hears of it.
  const bool only_lacks_terminal = signal != SIGTSTP && signal != SIGSTOP && terminal_.in_foreground();
  if (!only_lacks_terminal) {
    terminal_.take_back();
    suspend_self(signal);
  }
  if (command != 0) terminal_.lend_to(command);
  if (only_lacks_terminal) this->signal(-command, SIGCONT);
}

}  // namespace podinit
