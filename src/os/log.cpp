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
  const int most = config_.quiet ? 0 : 1 + config_.verbosity;
  if (static_cast<int>(level) <= most) emit(level, pattern, args);
}

// Kept apart so that its buffers are on the stack only when there is something to say.
[[gnu::noinline]] void Log::emit(Level /*level*/, const char* pattern, Args args) {
  FixedText<longest_message> message(pattern, args);
  if (dropped_ > 0) message.format(" ({} earlier lines were dropped: stderr was full)", {dropped_});
  FixedText<PIPE_BUF> line;  // so that it goes out in one piece
  do {
    line.cut_to(0);
    line.format("podinit: {v}\n", {message.view()});
    message.cut_to(message.size() / 2);
  } while (line.overflowed());
  const bool written = write_without_blocking(STDERR_FILENO, line.view(), dropped_ == 0 ? patience_for_reader : 0);
  dropped_ = written ? 0 : dropped_ + 1;
}

}  // namespace podinit
