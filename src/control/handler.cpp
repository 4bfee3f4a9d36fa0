#include "control/handler.h"

#include "config/values.h"
#include "control/shell.h"
#include "os/sys.h"

namespace podinit {

Micros ControlHandler::watch(std::span<pollfd> entries) const {
  entries[0] = prompt.watch();
  return server.watch(entries.subspan(1));
}

void ControlHandler::serve(std::span<const pollfd> entries) {
  prompt.serve(entries[0].revents, *this, host_.launch_terms());
  server.serve(entries.subspan(1), *this);
}

int ControlHandler::respond(Str line, Text& reply) {
  const std::optional<Request> request = parse_request(line);
  const Status before = host_.status();
  if (!request) {
    reply.format("{}podinit is {}. The verbs:\n", {trim(line).empty() ? "" : "Not understood. ", before.state()});
    before.write_verbs(reply);
    return 1;
  }
  const Verb verb = request->verb;
  if (!before.run.accepts(verb)) {
    const char* advice = before.run.accepts(Verb::hold) ? "; run podinit ctl hold first, which stops the command" : "";
    if (before.run.phase == Phase::held) advice = "; nothing has run yet, so use continue";
    reply.format(verb == Verb::ready ? "podinit: not {}: the state is {}\n" : "podinit: cannot {}: the state is {}{}\n",
                 {word_for(verbs, verb), before.state(), advice});
    return 1;
  }
  if (verb == Verb::run && before.command().empty()) return reply.add("podinit: there is no command to run\n"), 1;
  host_.carry_out(*request);
  Status now = host_.status();
  switch (verb) {
    case Verb::status:
      now.leaves_gaps = request->leaves_gaps;
      request->json ? now.write_json(reply) : now.write_text(reply);
      break;
    case Verb::hold:  // any text tells `ctl` that the hold has begun
      if (now.run.phase == Phase::held) {
        reply.add("held: use ctl retry to start the command again, or ctl exit 0 to end with success\n");
      }
      break;
    case Verb::shell: describe_shell(reply, now.directory, {}); break;
    case Verb::run: describe_shell(reply, now.directory, now.command()); break;
    case Verb::retry: reply.add("running the command again; its output goes to the container's log\n"); break;
    case Verb::resume:
    case Verb::exit:
      reply.format(now.run.phase == Phase::draining ? "leaving the hold with status {}\n" : "starting the command\n",
                   {now.run.exit_status.value_or(0)});
      break;
    case Verb::ready: break;
    case Verb::live:  // any text tells `ctl` to skip its CMD
      if (now.run.phase == Phase::held || now.run.is_waiting()) reply.format("{}\n", {now.state()});
      break;
  }
  return 0;
}

void ControlHandler::describe_shell(Text& reply, Str directory, std::span<char* const> words) const {
  const Launch launch = host_.launch_terms();
  const ShellHeader header{launch.confinement.surplus, launch.confinement.filter.size(), words.size()};
  reply.add({reinterpret_cast<const char*>(&header), sizeof header});
  reply.add(launch.confinement.filter);
  const auto add_string = [&](Str text) { reply.add(text), reply.add('\0'); };
  add_string(directory);
  for (const char* word : words) add_string(word);
  for (char* const* entry = launch.environment; *entry != nullptr; ++entry) add_string(*entry);
}

HoldSet read_hold_file(Str path, Log& log) {
  std::array<char, 4096> buffer;
  const Result<Str> text = read_file(Path(path).c_str(), buffer);
  if (!text && text.code() != ENOENT) log.warning("cannot read the hold file {}: {e}", {path, text.code()});
  Str unknown;
  const HoldSet rules = parse_hold_words(text.value_or(""), unknown);
  if (!unknown.empty()) {
    log.warning("ignoring '{}' in the hold file {}; expected before, failure or exit", {first(unknown, 40), path});
  }
  return rules;
}

}  // namespace podinit
