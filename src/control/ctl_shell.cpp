#include "control/ctl_shell.h"

#include <sys/prctl.h>

#include <cstring>

#include "base/status.h"
#include "base/vector.h"
#include "confine/credentials.h"
#include "control/relay.h"
#include "control/shell.h"
#include "launch/exit_reporter.h"
#include "os/signals.h"
#include "os/sys.h"

namespace podinit {
namespace {

// The ids and capabilities come from the kernel: nothing that podinit sent has a say until they are in force.
// With a terminal this forks, and the parent gets the shell's exit status.
Result<std::optional<int>> give_up_privilege(Pid podinit, bool filtered) {
  const Pages room(2 * Privileges::most_groups * sizeof(Id));
  const Pages text(1 << 20);
  if (room.empty() || text.empty()) return no_memory;
  TRY_LET(caller, read_privileges(room.as<Id>().first(Privileges::most_groups)));
  const Str status = read_file(FixedText<32>("/proc/{}/status", {podinit}).c_str(), text.as()).value_or("");
  const auto command = parse_privileges(status, room.as<Id>().last(Privileges::most_groups));
  if (!command) return Error{"reading podinit's status", ESRCH};
  const Privileges shell = shell_privileges(caller, *command);
  if (filtered || shell.uid != caller.uid || !same_groups(shell, caller) || shell.caps != caller.caps) {
    TRY_LET(moved, move_to_own_terminal());
    if (moved) return moved;
  }
  TRY(assume_privileges(caller, shell, 0));
  if (filtered) {
    TRY(SYS(prctl, PR_SET_DUMPABLE, 0, 0, 0, 0));  // until the filter is on, the command must not trace this
  }
  return std::optional<int>();
}

// The command shares this process's group, so the terminal's signals reach it by themselves, and Ctrl-Z suspends both.
int run_and_report(const Launch& launch, Log& log) {
  const SignalSet taken = ~(signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU) | signal_bit(SIGCONT));
  set_blocked_signals(taken).ignore();
  ExitReporter reporter(log);
  reporter.before_launch(false);
  const Result<Spawned> spawned = spawn(launch);
  const Spawned* const child = spawned.get();
  if (child == nullptr) return report_failed_launch(launch, spawned.error(), log), status_of_failure(spawned.error());
  reporter.after_launch(*child);
  SignalQueue signals;
  SignalSet seen = 0;
  ChildChange end;
  while ((end = next_child_change()).pid != child->pid || end.kind != ChildChange::Kind::ended) {
    if (end.kind == ChildChange::Kind::no_children) return status::refused;
    const int signal = end.pid == 0 ? signals.take(taken, never) : 0;
    if (signal == 0 || signal == SIGCHLD) continue;
    seen |= signal_bit(signal);
    if (!signals.from_terminal()) SYS(kill, child->pid, signal).ignore();
  }
  if (end.status != 0) reporter.examine(launch, end, end.signal != 0 && has_signal(seen, end.signal));
  log.warning(end.signal != 0 ? "{} ended with status {}: it died of {s}" : "{} exited with status {}",
              {program_name(launch.arguments), end.status, end.signal});
  return end.status;
}

}  // namespace

int execute(const Launch& launch, Log& log) {
  const Error error = become(launch);
  report_failed_launch(launch, error, log);
  return status_of_failure(error);
}

int run_shell(const Reply& reply, bool runs_command, char** command, char* script, Log& log) {
  ShellHeader header;
  if (reply.body.size() < sizeof header) return status::refused;
  std::memcpy(&header, reply.body.data(), sizeof header);
  // All that the header can do is to take more away.
  const Result<std::optional<int>> dropped =
      give_up_privilege(reply.from, header.filter_size != 0 || header.surplus != 0);
  if (!dropped) {
    log.error("cannot take on the command's user: {}: {e}", {dropped.error().operation, dropped.code()});
    return status::refused;
  }
  if (const std::optional<int> status = dropped.value_or(status::refused)) return *status;
  close_inherited(-1, true);  // one of them may be the caller's terminal

  Str rest = skip({reply.body.data(), reply.body.size()}, sizeof header);
  const Confinement confinement{header.surplus, first(rest, static_cast<std::size_t>(header.filter_size))};
  rest = skip(rest, confinement.filter.size());
  const char* directory = take_until(rest, '\0').data();
  if (const Result<> entered = SYS(chdir, directory); !entered) {
    log.warning("cannot enter {}: {e}", {directory, entered.code()});
  }
  // The spare slot that a Launch needs, the words, a null, the variables and a null.
  const Pages room((rest.size() + 3) * sizeof(char*));
  if (room.empty() || header.word_count > rest.size()) return status::refused;
  Vector<char*> strings(room.as<char*>().subspan(1));
  while (!rest.empty()) {
    if (strings.size() == header.word_count) strings.push(nullptr);
    strings.push(&reply.body[static_cast<std::size_t>(take_until(rest, '\0').data() - reply.body.data())]);
  }

  Launch launch{.arguments = runs_command ? strings.begin() : command,
                .environment = strings.begin() + header.word_count + 1,
                .own_group = false,
                .confinement = confinement};
  if (runs_command) return header.word_count > 0 ? run_and_report(launch, log) : status::refused;
  DebugShell shell;
  if (command != nullptr) shell.use_applet_if_missing(launch);
  if (command == nullptr && !shell.prepare(launch, script)) {
    FixedText<1024> advice;
    explain_missing_shell(advice);
    log.error("{}", {advice.view()});
    return status::not_found;
  }
  return execute(launch, log);
}

}  // namespace podinit
