#include "run/loop.h"

#include <sys/prctl.h>

#include <algorithm>

#include "base/status.h"
#include "os/clock.h"
#include "os/spawn.h"

namespace podinit {
namespace {

using Kind = Event::Kind;

// Then signals and timers have a turn, however fast orphans die.
constexpr int most_reaped_in_a_row = 256;

}  // namespace

Loop::Loop(const Config& config, char** environment, Log& log)
    : config_(config),
      environment_(environment),
      log_(log),
      census_({::getpid(), ::getpgrp()}),
      core_(config, census_, *this),
      narrator_(config, census_, log) {}

int Loop::run() {
  if (const Result<> prepared = prepare(); !prepared) {
    log_.error("cannot start: {}: {e}", {prepared.error().operation, prepared.code()});
    return status::refused;
  }
  if (config_.pause) {
    let_go();
    more_to_reap_ = true;  // a script may have left children before it executed podinit
  }
  dispatch({Kind::start, inbox_.take(config_.stop_signals | signal_bit(SIGQUIT), 0)});
  while (core_.phase() != Phase::done) turn();
  terminal_.take_back();
  return core_.exit_status().value_or(status::refused);
}

Result<> Loop::prepare() {
  TRY(reset_signal_actions());
  if (!census_.self().is_init()) {
    const Result<> adopting = SYS(prctl, PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    if (!adopting && adopting.code() != EINVAL) return adopting;  // an emulator may not know the call
  }
  if (config_.command != nullptr) terminal_.open();
  return {};
}

void Loop::turn() {
  Micros timeout = more_to_reap_ ? 0 : time_until(core_.deadline());
  // The kernel hands out the lowest number first. One of each a turn keeps a storm of SIGHUP from hiding a SIGTERM.
  SignalSet open = all_signals;
  while (const int signal = inbox_.take(open, std::exchange(timeout, 0))) {
    open &= ~signal_bit(signal);
    on_signal(signal);
  }
  if (more_to_reap_) reap();
  if (time_until(core_.deadline()) == 0) dispatch({Kind::time});
}

void Loop::dispatch(Event event) {
  for (answer_ = event; answer_ && core_.phase() != Phase::done;) {
    now_ = std::max(now_, read_clock());
    core_.step(*std::exchange(answer_, std::nullopt), now_);
  }
}

void Loop::on_signal(int signal) {
  if (signal == SIGCHLD) return reap();
  // After `fg`, the shell has given the terminal to podinit.
  if (signal == SIGCONT && core_.command() != 0) terminal_.lend_to(core_.command());
  dispatch({Kind::signal, signal});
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
  dispatch({Kind::reaped, change.kind != ChildChange::Kind::no_children ? 1 : 0});
}

void Loop::on_child(const ChildChange& change) {
  const bool ended = change.kind == ChildChange::Kind::ended;
  if (change.pid != core_.command()) {
    if (ended) log_.debug("reaped pid {}: status {}", {change.pid, change.status});
    return;
  }
  if (ended) log_.info("the command has ended: status {}", {change.status});
  dispatch({ended ? Kind::ended : Kind::suspended, ended ? change.status : change.signal, terminal_.is_lent()});
}

// So that podinit keeps no volume busy, and no pipe or socket open that the command has closed.
void Loop::let_go() {
  SYS(chdir, "/").ignore();
  close_inherited(terminal_.fd(), inbox_.has_descriptor());
}

void Loop::signal(Pid target, int signal) {
  if (SYS(kill, target, signal).code() == EPERM) narrator_.cannot_signal(target);
  log_.debug("sent {s} to {} {}", {signal, target < 0 ? "group" : "pid", target < 0 ? -target : target});
}

void Loop::launch() {
  const Result<Spawned> child = spawn({.arguments = config_.command, .environment = environment_, .terminal = terminal_.lend()});
  if (!child) {
    log_.error("cannot run {}: {}: {e}", {config_.command[0], child.error().operation, child.code()});
    answer_ = {Kind::launch_failed, status_of_failure(child.error())};
    return;
  }
  log_.info("started the command as pid {}", {(*child).pid});
  let_go();
  answer_ = {Kind::launched, (*child).pid};
}

void Loop::look() {
  scanner_.look(census_, core_.command_group(), config_.signal_to == SignalTo::automatic);
  answer_ = {Kind::looked};
}

void Loop::suspend(int signal) {
  if (!terminal_.exists()) return;
  terminal_.take_back();
  suspend_self(signal);
  terminal_.lend_to(core_.command());
}

}  // namespace podinit
