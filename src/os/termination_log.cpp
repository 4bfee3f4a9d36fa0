#include "os/termination_log.h"

#include <sys/stat.h>

#include "os/sys.h"

namespace podinit {
namespace {

Result<Fd> open_log(Str path, int flags) {
  return open_file(Path(path.empty() ? "/dev/termination-log" : path).c_str(), flags);
}

Str read_at(const Fd& file, std::span<char> buffer, std::int64_t offset) {
  const int size = SYS(pread, file.get(), buffer.data(), buffer.size(), offset).value_or(0);
  return {buffer.data(), static_cast<std::size_t>(size)};
}

}  // namespace

Result<> TerminationLog::append(Str path, Str message) {
  TRY_LET(file, open_log(path, O_WRONLY | O_APPEND | (path.empty() ? 0 : O_CREAT)));
  struct stat before {};
  TRY(SYS(fstat, file.get(), &before));
  offset_ = before.st_size;
  line_ = Pages(longest_termination_message + 1);
  if (line_.empty()) return no_memory;
  Text line(line_.as());
  std::array<char, 1> last{'\n'};
  if (offset_ > 0) read_at(open_log(path, O_RDONLY).value_or({}), last, offset_ - 1);
  line.add(last[0] != '\n' ? "\npodinit: " : "podinit: ");
  // Up to a character that does not fit, or that an earlier limit has cut in two.
  for (std::size_t length = 0; (length = character_length(message)) > 0; message.remove_prefix(length)) {
    if (line.size() + length >= longest_termination_message) break;
    line.add(first(message, length));
  }
  line.add('\n');
  return write_all(file.get(), line.view());
}

void TerminationLog::take_back(Str path) {
  if (line_.empty()) return;
  const Str line = line_.as().data();
  const Fd file = open_log(path, O_RDWR).value_or({});
  std::array<char, longest_termination_message> buffer;
  if (!read_at(file, buffer, offset_).starts_with(line)) return;
  std::int64_t end = offset_;
  for (Str later; !(later = read_at(file, buffer, end + std::ssize(line))).empty(); end += std::ssize(later)) {
    if (SYS(pwrite, file.get(), later.data(), later.size(), end).value_or(0) != std::ssize(later)) return;
  }
  SYS(ftruncate, file.get(), end).ignore();
}

}  // namespace podinit
