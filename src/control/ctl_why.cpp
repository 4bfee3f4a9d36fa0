#include "control/ctl_why.h"

#include "base/status.h"
#include "control/request.h"
#include "os/clock.h"
#include "why/watch.h"
#include "why/words.h"

namespace podinit {
namespace {

// Long enough to tell a busy process from one that waits, and short enough for a script that polls.
constexpr Micros watch_for_status = 200 * millisecond;

void fill_gap(Text& out, const Wording& wording, Pid pid, bool json) {
  Phrase words;
  if (pid == 0) {
    wording.add_conclusion(words);
    out.format(json ? R"(,"verdict":{j},"conclusion":{j})" : "{}: {}\n", {wording.heading(), words.view()});
  } else if (const Waiter* process = wording.answer.find(pid)) {
    wording.add_wait(words, *process);
    out.format(json ? R"(,"detail":{j})" : "; {}", {words.view()});
  }
}

}  // namespace

int print_why(bool json, Log& log) {
  const Watch watch(read_clock() + longest_watch);
  const Result<const Answer*> found = watch.answer();
  const Answer* answer = found.value_or(nullptr);
  const Pages room(room_for_words(answer != nullptr ? answer->processes().size() : 0));
  if (answer == nullptr || room.empty()) {
    log.error("cannot read the processes: {}: {e}; why needs the /proc of this container",
              {found ? no_memory.operation : found.error().operation, found ? no_memory.code : found.code()});
    return status::refused;
  }
  Text text(room.as());
  json ? Wording{*answer}.write_json(text) : Wording{*answer}.write_text(text);
  return write_all(STDOUT_FILENO, text.view()) ? 0 : status::refused;
}

void print_status(Str status, bool json) {
  const Watch watch(read_clock() + watch_for_status);
  while (!status.empty()) {
    write_all(STDOUT_FILENO, take_until(status, gap_mark)).ignore();
    const std::optional<std::uint64_t> pid = parse_unsigned(take_until(status, gap_mark), 1 << 30);
    FixedText<4096> filling;
    const Answer* answer = watch.answer().value_or(nullptr);
    if (pid && answer != nullptr) fill_gap(filling, {*answer}, static_cast<Pid>(*pid), json);
    write_all(STDOUT_FILENO, filling.view()).ignore();
  }
}

}  // namespace podinit
