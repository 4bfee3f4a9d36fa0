#include "control/status.h"

#include <climits>

#include "config/secrets.h"
#include "control/place.h"
#include "launch/exit_reporter.h"
#include "os/self.h"
#include "os/sys.h"

namespace podinit {
namespace {

constexpr std::size_t most_in_tree = 500;

// So that the line can be pasted into a shell.
void write_word(Text& out, Str word) {
  const bool plain = !word.empty() && word.find_first_of(" \t\n\"'`$&|;<>()*?[]{}#~!\\") == Str::npos;
  if (plain) return out.format(" {v}", {word});
  out.add(" '");
  while (contains(word, '\'')) out.format("{v}'\\''", {take_until(word, '\'')});
  out.format("{v}'", {word});
}

// Null outside a stop.
const Record* in_stop(const Memory& memory, Pid pid) {
  const Record* record = memory.find(pid);
  return record != nullptr && record->reason ? record : nullptr;
}

}  // namespace

void Status::write_gap(Text& out, Pid pid) const {
  const bool has_command = run.command != 0 || run.phase == Phase::lingering || run.phase == Phase::draining;
  const Str mark(&gap_mark, 1);
  if (leaves_gaps && (pid != 0 || has_command)) out.format("{}{}{}", {mark, pid, mark});
}

void Status::write_tree(Text& out, std::span<Process* const> processes, const Process* parent, int depth) const {
  for (const Process* entry : processes) {
    const Process& process = *entry;
    if (process.parent != parent) continue;
    for (int level = 0; level < depth; ++level) out.add("  ");
    const bool exec_session = parent == nullptr && process.origin == Origin::exec_session;
    out.format("{} {v} ({v}){}",
               {process.pid, process.name.data(), Str(&process.state, 1), exec_session ? ", by exec" : ""});
    if (const Record* record = in_stop(memory, process.pid)) {
      out.format(", {}: {}", {record->sent != 0 ? "signalled" : "no signal yet", words_for(*record->reason)});
    }
    write_gap(out, process.pid);
    out.add('\n');
    write_tree(out, processes, &process, depth + 1);
  }
}

std::span<char* const> Status::command() const {
  std::size_t count = 0;
  while (config.command != nullptr && config.command[count] != nullptr) ++count;
  return {config.command, count};
}

const char* Status::state() const {
  if (run.phase == Phase::held) return "held";
  if (run.is_waiting()) return "waiting";
  if (run.stopping) return "stopping";
  return run.phase == Phase::paused ? "paused" : "running";
}

void Status::write_reason(Text& out) const {
  const Args facts{program_name(config.command), run.exit_status.value_or(0)};
  if (run.retrying) return out.add("ending what the last run left, before a retry");
  if (run.is_waiting()) return out.add("a dependency has not answered yet");
  if (run.stops_for_hold) return out.add("ctl hold is stopping the command");
  if (run.stopping) return out.add(run.stop_requested ? "a stop was requested" : "ending what is left");
  if (run.phase == Phase::paused) return out.add("--pause runs no command");
  if (run.phase == Phase::lingering) return out.format("{} has succeeded, and what it left runs on", facts);
  if (run.phase != Phase::held) {
    return out.format("{} runs as pid {}", {program_name(config.command), run.command});
  }
  switch (run.hold_reason) {
    case HoldReason::before_start: return out.format("before the start of {}", facts);
    case HoldReason::unmet_dependency:
      return out.format("a dependency did not answer, so {} was not started (status {})", facts);
    case HoldReason::failed_launch: return out.format("{} could not be started (status {})", facts);
    case HoldReason::timeout: return out.format("{} timed out (status {})", facts);
    case HoldReason::failure: return out.format("{} failed with status {}", facts);
    case HoldReason::asked: return out.format("ctl hold has stopped {} (status {})", facts);
    case HoldReason::success: return out.format("{} exited with status {}", facts);
  }
}

// An unmet dependency has a line of its own.
void Status::write_reason_and_cause(Text& out) const {
  write_reason(out);
  const bool has_cause = run.phase == Phase::held && run.hold_reason != HoldReason::unmet_dependency;
  if (has_cause && !failures.empty()) out.format(": {}", {failures});
}

void Status::write_sequel(Text& out) const {
  if (run.hold_reason == HoldReason::before_start) return out.add("start the command");
  out.format("exit with status {}", {run.exit_status.value_or(0)});
}

// Rounded up to a whole second.
Micros Status::time_left() const {
  return run.limit == never ? never : (std::max(run.limit - now, Micros{0}) + second - 1) / second * second;
}

void Status::write_verbs(Text& out) const {
  out.add(
      "  status     show the command, and what is running\n  shell      open a shell in the command's environment\n");
  if (run.accepts(Verb::hold) && run.phase != Phase::held) {
    out.add("  hold       stop the command, and keep the container open\n");
  }
  if (run.accepts(Verb::run) && !command().empty()) {
    out.add("  run        run the command on this terminal; the hold goes on\n");
  }
  if (run.accepts(Verb::retry)) out.add("  retry      run the command again\n");
  if (!run.accepts(Verb::resume)) return;
  out.add("  continue   leave the hold, and ");
  write_sequel(out);
  out.add("\n  exit CODE  leave the hold with that status: exit 0 lets a pod go on\n");
}

void Status::announce_hold(Log& log, bool has_prompt) const {
  const Place place;
  FixedText<400> pod;
  FixedText<256> self;
  FixedText<2048> text;
  place.add_pod(pod);
  pod.format(" -c {}", {place.container_name()});
  add_own_path(self);
  text.add("held open: ");
  write_reason(text);
  log.error("{}", {text.view()});

  text.cut_to(0);
  text.format(config.hold_timeout == never ? "with no time limit; in the end podinit will "
                                           : "time left: {t}; then podinit will ",
              {config.hold_timeout});
  write_sequel(text);
  text.add("\nto get in:\n");
  const bool in_pod = place.engine == nullptr;
  const Args client{in_pod ? "kubectl" : place.engine, in_pod ? pod.view() : place.host.view(), self.view()};
  text.format(in_pod ? "  {} exec -it {} -- {} ctl shell\n" : "  {} exec -it {} {} ctl shell\n", client);
  if (has_prompt) text.add("or attach, and press Enter:\n");
  if (has_prompt) text.format(in_pod ? "  {} attach -it {}\n" : "  {} attach {}\n", client);
  text.format("these verbs work with {} ctl{}:\n", {self.view(), has_prompt ? " and at the prompt" : ""});
  write_verbs(text);
  for (Str lines = text.view(); !lines.empty();) log.error("{}", {take_until(lines, '\n')});
}

void Status::write_unmet(Text& out, bool json) const {
  const char* comma = "";
  for (std::size_t index = 0; index < config.targets.size(); ++index) {
    if (prober.reason(index).is_met()) continue;
    FixedText<512> target;
    FixedText<512> reason;
    add_target_name(target, config, index);
    prober.reason(index).describe(reason);
    out.format(json ? R"({}{"target":{j},"reason":{j}})" : "{}unmet:      {v}: {v}\n",
               {std::exchange(comma, json ? "," : ""), target.view(), reason.view()});
  }
}

void Status::write_text(Text& out) const {
  FixedText<1536> reason;
  write_reason_and_cause(reason);
  out.format("state:      {}\nreason:     {v}\ncommand:   ", {state(), reason.view()});
  for (const char* word : command()) write_word(out, word);
  out.format("\ndirectory:  {v}\nuser:       uid {}, gid {}\n", {directory, ::geteuid(), ::getegid()});
  out.format(run.exit_status ? "last exit:  {}\n" : "last exit:  none\n", {run.exit_status.value_or(0)});
  out.format(time_left() == never ? "time left:  no limit\n" : "time left:  {t}\n", {time_left()});
  write_unmet(out, false);
  out.add("processes:\n");
  const std::span all(memory.table().tree.begin(), memory.table().tree.size());
  write_tree(out, all.first(std::min(all.size(), most_in_tree)), nullptr, 1);
  if (all.size() > most_in_tree) out.format("  ... {} in all\n", {all.size()});
  write_gap(out, 0);
  out.add("verbs:\n");
  write_verbs(out);
}

void Status::write_json(Text& out) const {
  FixedText<1536> reason;
  write_reason_and_cause(reason);
  out.format(R"({"state":{j},"reason":{j},"command":[)", {state(), reason.view()});
  const char* comma = "";
  for (const char* word : command()) out.format("{}{j}", {std::exchange(comma, ","), word});
  out.format(R"(],"directory":{j},"uid":{},"gid":{},"exit_status":{},"seconds_left":{})",
             {directory, ::geteuid(), ::getegid(), run.exit_status ? Arg(run.exit_status.value_or(0)) : Arg("null"),
              time_left() == never ? Arg("null") : Arg(time_left() / second)});
  out.add(R"(,"unmet":[)");
  write_unmet(out, true);
  out.add(R"(],"processes":[)");
  comma = "";
  for (const Process* process : memory.table().tree) {
    out.format(
        R"({}{"pid":{},"ppid":{},"name":{j},"state":{j})",
        {std::exchange(comma, ","), process->pid, process->parent_pid, process->name.data(), Str(&process->state, 1)});
    if (const Record* record = in_stop(memory, process->pid)) {
      out.format(R"(,"signalled":{},"reason":{j})", {record->sent != 0 ? "true" : "false", words_for(*record->reason)});
    }
    write_gap(out, process->pid);
    out.add('}');
  }
  out.add(']');
  write_gap(out, 0);
  out.add("}\n");
}

}  // namespace podinit
