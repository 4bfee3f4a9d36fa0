#include "control/ctl.h"

#include <sys/prctl.h>

#include <cstring>

#include "base/status.h"
#include "base/vector.h"
#include "confine/credentials.h"
#include "control/connection.h"
#include "control/relay.h"
#include "control/shell.h"
#include "launch/exit_reporter.h"
#include "os/signals.h"
#include "os/sys.h"

namespace podinit {
namespace {

int execute(const Launch& launch, Log& log) {
  const Error error = become(launch);
  report_failed_launch(launch, error, log);
  return status_of_failure(error);
}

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
  if (runs_command) return header.word_count > 0 ? execute(launch, log) : status::refused;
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

}  // namespace

int run_ctl(char** arguments, char** environment, Log& log) {
  const auto is = [&](int index, Str word) { return arguments[index] != nullptr && arguments[index] == word; };
  char* script = nullptr;
  if (is(0, "shell") && is(1, "-c") && arguments[2] != nullptr && arguments[3] == nullptr) {
    script = arguments[2];
    arguments[1] = nullptr;
  }
  FixedText<longest_request> line;
  for (; *arguments != nullptr && Str(*arguments) != "--"; ++arguments) line.format("{} ", {*arguments});
  line.add('\n');
  char** command = *arguments != nullptr && arguments[1] != nullptr ? arguments + 1 : nullptr;
  const std::optional<Request> request = line.overflowed() ? std::nullopt : parse_request(line.view());
  const Verb verb = request.value_or(Request{}).verb;
  if (!request || (command != nullptr && verb != Verb::shell && verb != Verb::live)) {
    log.error(
        "usage: podinit ctl status [--json] | shell [-c SCRIPT | -- CMD] | run | retry | continue | exit CODE | ready "
        "| live [-- CMD]");
    return status::refused;
  }
  // Leaving a hold starts the drain, which must not end this process before it has reported.
  const bool leaves = verb == Verb::exit || verb == Verb::resume;
  reset_signal_actions().ignore();
  set_blocked_signals(leaves ? signal_bit(SIGTERM) : 0).ignore();

  const std::optional<Reply> reply = ask_podinit(line.view(), log);
  if (!reply) return status::refused;
  const Str text(reply->body.data(), reply->body.size());
  if ((verb == Verb::shell || verb == Verb::run) && reply->status == 0) {
    return run_shell(*reply, verb == Verb::run, command, script, log);
  }
  if (verb == Verb::live && text.empty() && command != nullptr) {
    return execute({.arguments = command, .environment = environment, .own_group = false}, log);
  }
  write_all(reply->status == 0 ? STDOUT_FILENO : STDERR_FILENO, text).ignore();
  return reply->status;
}

}  // namespace podinit
