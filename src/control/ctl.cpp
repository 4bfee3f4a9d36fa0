#include "control/ctl.h"

#include "base/status.h"
#include "control/ctl_shell.h"
#include "control/ctl_why.h"
#include "control/request.h"
#include "os/clock.h"
#include "os/signals.h"

namespace podinit {
namespace {

// Asks again until the hold has begun, so that the caller's next verb finds it.
std::optional<Reply> await_hold(Str line, Log& log) {
  constexpr Micros interval = 50 * millisecond;
  for (Micros waited = 0;; waited += interval, sleep_for(interval)) {
    std::optional<Reply> reply = ask_podinit(line, log);
    if (!reply || reply->status != 0 || !reply->body.empty()) return reply;
    if (waited == 5 * second) {
      log.warning(
          "the command is still stopping, and the hold begins when it has ended; podinit ctl why shows what it waits "
          "for");
    }
  }
}

}  // namespace

int run_ctl(char** arguments, char** environment, Log& log) {
  const auto is = [&](int index, Str word) { return arguments[index] != nullptr && arguments[index] == word; };
  reset_signal_actions().ignore();
  if (is(0, "why") && (arguments[1] == nullptr || (is(1, "--json") && arguments[2] == nullptr))) {
    set_blocked_signals(0).ignore();
    return print_why(is(1, "--json"), log);
  }
  char* script = nullptr;
  if (is(0, "shell") && is(1, "-c") && arguments[2] != nullptr && arguments[3] == nullptr) {
    script = arguments[2];
    arguments[1] = nullptr;
  }
  FixedText<longest_request> line;
  for (; *arguments != nullptr && Str(*arguments) != "--"; ++arguments) line.format("{} ", {*arguments});
  if (line.view().starts_with("status ")) line.add(gaps_flag);
  line.add('\n');
  char** command = *arguments != nullptr && arguments[1] != nullptr ? arguments + 1 : nullptr;
  const std::optional<Request> request = line.overflowed() ? std::nullopt : parse_request(line.view());
  const Verb verb = request.value_or(Request{}).verb;
  if (!request || (command != nullptr && verb != Verb::shell && verb != Verb::live)) {
    log.error(
        "usage: podinit ctl why [--json] | status [--json] | shell [-c SCRIPT | -- CMD] | hold | run | retry "
        "| continue | exit CODE | ready | live [-- CMD]");
    return status::refused;
  }
  // Leaving a hold starts the drain, which must not end this process before it has reported.
  const bool leaves = verb == Verb::exit || verb == Verb::resume;
  set_blocked_signals(leaves ? signal_bit(SIGTERM) : 0).ignore();

  const std::optional<Reply> reply = verb == Verb::hold ? await_hold(line.view(), log) : ask_podinit(line.view(), log);
  if (!reply) return status::refused;
  const Str text(reply->body.data(), reply->body.size());
  if ((verb == Verb::shell || verb == Verb::run) && reply->status == 0) {
    return run_shell(*reply, verb == Verb::run, command, script, log);
  }
  if (verb == Verb::live && text.empty() && command != nullptr) {
    return execute({.arguments = command, .environment = environment, .own_group = false}, log);
  }
  if (verb == Verb::status && reply->status == 0 && contains(text, gap_mark)) {
    return print_status(text, request->json), 0;
  }
  write_all(reply->status == 0 ? STDOUT_FILENO : STDERR_FILENO, text).ignore();
  return reply->status;
}

}  // namespace podinit
