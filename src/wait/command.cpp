#include "wait/command.h"

#include "config/target.h"
#include "config/values.h"
#include "launch/diagnosis.h"
#include "os/children.h"
#include "os/clock.h"
#include "os/signals.h"
#include "wait/last_line.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

// The command's end decides, not that of its stderr: what it leaves running may keep that open.
void await_command(Pid command, int errors, ProbeResult& result) {
  SignalQueue signals;
  std::array<pollfd, 2> watched{{{signals.descriptor(), POLLIN, 0}, {errors, POLLIN, 0}}};
  std::array<char, 65536> buffer;  // as much as a pipe holds
  LastLine last;
  for (ChildChange change; change.pid != command || change.kind != ChildChange::Kind::ended;) {
    wait_for(watched, watched[0].fd >= 0 ? never : 10 * millisecond).ignore();
    signals.take(all_signals, 0);
    change = next_child_change();
    if (wait_for(watched[1].fd, POLLIN, 0)) {
      const int count = SYS(read, errors, buffer.data(), buffer.size()).value_or(0);
      if (count == 0) watched[1].fd = -1;
      last.take({buffer.data(), static_cast<std::size_t>(count)});
    }
    const bool ended = change.kind == ChildChange::Kind::ended;
    if (ended && change.status == 0) return void(result = ProbeResult::with(Kind::met, 0));
    result = ended ? ProbeResult::with(Kind::exited, change.status) : ProbeResult::with(Kind::no_answer, 0);
    if (!last.view().empty()) result.add_words(": {}", {last.view()});
  }
}

}  // namespace

void probe_command(Str line, Launch terms, ProbeResult& result) {
  FixedText<longest_target> words;
  std::array<char*, longest_target / 2 + 2> arguments{};
  const auto count = static_cast<std::size_t>(split_words(line, words));
  for (std::size_t i = 0, at = 0; i < count; ++i, at += Str(words.data() + at).size() + 1) {
    arguments[i + 1] = words.data() + at;
  }
  std::array<int, 2> ends{};
  const Result<> piped = SYS(pipe2, ends.data(), O_CLOEXEC);
  if (!piped) return void(result = ProbeResult::with(Kind::cannot_try, piped.code()));
  const Fd reader = Fd::adopt(ends[0]).value_or({});
  Fd writer = Fd::adopt(ends[1]).value_or({});
  terms.arguments = &arguments[1];
  terms.own_group = false;
  terms.probe_stderr = writer.get();
  const Result<Spawned> child = spawn(terms);
  writer.close();
  if (const Spawned* started = child.get()) return await_command(started->pid, reader.get(), result);
  result = ProbeResult::with(Kind::explained, 0);
  Text cause(result.words_room);
  if (!diagnose_launch(words.c_str(), terms.environment, cause)) {
    result = ProbeResult::with(Kind::cannot_try, child.code());
  }
}

}  // namespace podinit
