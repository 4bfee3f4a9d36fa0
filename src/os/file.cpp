#include "os/file.h"

#include <dirent.h>

#include <cstring>
#include <limits>

#include "os/sys.h"

#ifndef SYS_close_range
#define SYS_close_range 436  // NOLINT(*-identifier-naming): newer than some libcs, and the same on every architecture
#endif

namespace podinit {
namespace {

constexpr int first_free = STDERR_FILENO + 1;

// All of podinit's own are close-on-exec, and no inherited one can be.
void close_if_inherited(int fd) {
  if (fd >= first_free && SYS(fcntl, fd, F_GETFD).value_or(FD_CLOEXEC) == 0) SYS(close, fd).ignore();
}

bool close_between(int from, int to) { return from > to || SYS_RAW(close_range, from, to, 0); }

}  // namespace

Result<Fd> Fd::adopt(Result<> opened) {
  TRY_LET(number, opened);
  Fd fd(number);
  if (fd.get() >= first_free) return fd;
  TRY_LET(moved, SYS(fcntl, fd.get(), F_DUPFD_CLOEXEC, first_free));
  return Fd(moved);
}

void Fd::close() {
  if (is_open()) SYS(close, number_).ignore();
  number_ = -1;
}

Result<Fd> open_file(const char* path, int flags, int folder) {
  return Fd::adopt(SYS(openat, folder, path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0644));
}

Result<Str> read_all(int fd, std::span<char> buffer) {
  std::size_t size = 0;
  while (size < buffer.size()) {
    TRY_LET(count, SYS(read, fd, buffer.data() + size, buffer.size() - size));
    if (count == 0) break;
    size += static_cast<std::size_t>(count);
  }
  return Str(buffer.data(), size);
}

Result<Str> read_file(const char* path, std::span<char> buffer, int folder) {
  TRY_LET(file, open_file(path, O_RDONLY, folder));
  return read_all(file.get(), buffer);
}

Result<Str> read_link(const char* path, std::span<char> buffer, int folder) {
  TRY_LET(size, SYS(readlinkat, folder, path, buffer.data(), buffer.size()));
  return Str(buffer.data(), static_cast<std::size_t>(size));
}

Result<> write_all(int fd, Str bytes) {
  while (!bytes.empty()) {
    TRY_LET(count, SYS(write, fd, bytes.data(), bytes.size()));
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Str Pieces::next() {
  while (!contains(rest_, separator_)) {
    const std::size_t kept = rest_.size();
    std::memmove(buffer_.data(), rest_.data(), kept);
    const int count = SYS(read, file_.get(), buffer_.data() + kept, buffer_.size() - kept).value_or(0);
    if (count == 0) return "";
    rest_ = {buffer_.data(), kept + static_cast<std::size_t>(count)};
  }
  return take_until(rest_, separator_);
}

// libc's readdir would bring in the heap.
Result<> NumberedEntries::next() {
  // With 64-bit file offsets, libc's dirent is the kernel's linux_dirent64.
  static_assert(sizeof(dirent::d_ino) == 8);
  constexpr std::size_t length_offset = offsetof(dirent, d_reclen);
  constexpr std::size_t name_offset = offsetof(dirent, d_name);
  for (;;) {
    if (at_ >= size_) {
      TRY_LET(count, SYS_RAW(getdents64, folder_, buffer_.data(), buffer_.size()));
      if (count == 0) return end;
      size_ = static_cast<std::size_t>(count);
      at_ = 0;
    }
    std::uint16_t length = 0;
    std::memcpy(&length, &buffer_[at_ + length_offset], sizeof length);
    const auto number = parse_unsigned(&buffer_[at_ + name_offset], std::numeric_limits<int>::max());
    at_ += length;
    if (number) return static_cast<int>(*number);
  }
}

void close_inherited(int own, bool more_are_own) {
  const int above_own = own < first_free ? first_free : own + 1;
  // A runtime's filter may refuse close_range.
  if (!more_are_own && close_between(first_free, own - 1) &&
      close_between(above_own, std::numeric_limits<int>::max())) {
    return;
  }
  if (const Fd folder = open_file("/proc/self/fd").value_or({}); folder.is_open()) {
    NumberedEntries entries(folder.get());
    for (int fd = 0; (fd = entries.next().value_or(NumberedEntries::end)) >= 0;) close_if_inherited(fd);
    return;
  }
  constexpr int usual_limit = 1024;
  for (int fd = first_free; fd < usual_limit; ++fd) close_if_inherited(fd);
}

}  // namespace podinit
