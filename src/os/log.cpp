#include "os/log.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include <climits>

#include "os/clock.h"
#include "os/file.h"

namespace podinit {
namespace {

constexpr std::size_t longest_message = 1024;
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
  if (failures_.empty()) failures_ = Pages(longest_termination_message);
  if (failures_.empty()) return;
  const std::size_t used = Str(failures_.as().data()).size();
  Text rest(failures_.as().subspan(used));
  rest.format("{}{v}", {used == 0 ? "" : "; ", FixedText<longest_message>(pattern, args).view()});
}

void Log::warn_until_clean_exit(Str message) {
  warning("{}", {message});
  termination_log_.append(options_.termination_log, FixedText<longest_message>("{v}", {message}).view()).ignore();
}

void Log::write_termination_message() {
  const Str path = options_.termination_log;
  if (failures_.empty()) return termination_log_.take_back(path);
  const Result<> written = termination_log_.append(path, failures());
  if (!written && !path.empty()) warning("cannot write the termination log {}: {e}", {path, written.code()});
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
