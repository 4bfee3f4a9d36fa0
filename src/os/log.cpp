#include "os/log.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include <climits>

#include "os/clock.h"
#include "os/file.h"

namespace podinit {
namespace {

constexpr Str own_name = "podinit: ";
constexpr std::size_t longest_message = 1024;
constexpr std::size_t longest_termination_message = 1024;  // with both its line ends
// For a reader that is merely behind. Once a line has been dropped, the next ones do not wait.
constexpr Micros patience_for_reader = 50 * millisecond;

const char* name_of(Log::Level level) {
  switch (level) {
    case Log::Level::error: return "error";
    case Log::Level::warning: return "warning";
    case Log::Level::info: return "info";
    case Log::Level::debug: break;
  }
  return "debug";
}

}  // namespace

bool write_without_blocking(int fd, Str bytes, Micros patience) {
  struct stat file {};
  if (!SYS(fstat, fd, &file)) return false;
  if (S_ISREG(file.st_mode)) return static_cast<bool>(write_all(fd, bytes));
  if (!wait_for(fd, POLLOUT, patience)) return false;
  // The command may fill the last room before podinit does, so the write itself must not block either.
  if (S_ISSOCK(file.st_mode)) return static_cast<bool>(SYS(send, fd, bytes.data(), bytes.size(), MSG_DONTWAIT));
  const Fd own = open_file(FixedText<32>("/proc/self/fd/{}", {fd}).c_str(), O_WRONLY).value_or({});
  return static_cast<bool>(SYS(write, own.is_open() ? own.get() : fd, bytes.data(), bytes.size()));
}

void Log::write(Level level, const char* pattern, Args args) {
  const int most = options_.quiet || hushed_ ? 0 : 1 + options_.verbosity;
  if (static_cast<int>(level) <= most) emit(level, pattern, args);
}

void Log::failure(Level level, const char* pattern, Args args) {
  write(level, pattern, args);
  if (failures_.empty()) failures_ = Pages(longest_termination_message - 1 - own_name.size());
  if (failures_.empty()) return;
  const std::size_t used = Str(failures_.as().data()).size();
  Text rest(failures_.as().subspan(used));
  rest.format("{}{v}", {used == 0 ? "" : "; ", FixedText<longest_message>(pattern, args).view()});
}

void Log::write_termination_message() {
  if (failures_.empty()) return;
  const bool chosen = !options_.termination_log.empty();
  const Path path(chosen ? options_.termination_log : "/dev/termination-log");
  // In place: it is a mounted file, and the command may have written to it.
  Result<Fd> opened = open_file(path.c_str(), O_WRONLY | O_APPEND | (chosen ? O_CREAT : 0));
  if (!opened && chosen) warning("cannot write the termination log {}: {e}", {path.view(), opened.code()});
  const Fd file = std::move(opened).value_or({});
  struct stat before {};
  if (!SYS(fstat, file.get(), &before)) return;
  char last = '\n';
  if (before.st_size > 0) SYS(pread, open_file(path.c_str()).value_or({}).get(), &last, 1, before.st_size - 1).ignore();
  FixedText<longest_termination_message + 1> line;
  if (last != '\n') line.add('\n');
  line.add(own_name);
  // Up to a character that the limit has cut in two.
  for (Str rest = failures_.as().data(); character_length(rest) > 0; rest.remove_prefix(character_length(rest))) {
    line.add(first(rest, character_length(rest)));
  }
  line.add('\n');
  write_all(file.get(), line.view()).ignore();
}

// Kept apart so that its buffers are on the stack only when there is something to say.
[[gnu::noinline]] void Log::emit(Level level, const char* pattern, Args args) {
  FixedText<longest_message> message(pattern, args);
  if (dropped_ > 0) message.format(" ({} earlier lines were dropped: stderr was full)", {dropped_});
  FixedText<PIPE_BUF> line;  // so that it goes out in one piece
  do {
    line.cut_to(0);
    if (options_.log_format == LogFormat::text) {
      line.format("podinit: {v}\n", {message.view()});
    } else {
      line.format("{\"program\":\"podinit\",\"level\":{j},\"msg\":{j}}\n", {name_of(level), message.view()});
    }
    message.cut_to(message.size() / 2);
  } while (line.overflowed());
  const bool written = write_without_blocking(STDERR_FILENO, line.view(), dropped_ == 0 ? patience_for_reader : 0);
  dropped_ = written ? 0 : dropped_ + 1;
}

}  // namespace podinit
