// Descriptors, and small files and folders read through them.
#pragma once

#include <fcntl.h>

#include <array>
#include <span>

#include "base/result.h"
#include "base/strings.h"

namespace podinit {

class Fd {
 public:
  Fd() = default;
  Fd(Fd&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Fd() { close(); }

  // Owns what a call has just opened. Where stdin, stdout or stderr was closed, it moves off that number.
  static Result<Fd> adopt(Result<> opened);

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  void close();

 private:
  explicit Fd(int number) : number_(number) {}

  int number_ = -1;
};

// Never waits for a FIFO or a device, never makes a terminal the controlling one, and is never inherited.
Result<Fd> open_file(const char* path, int flags = O_RDONLY, int folder = AT_FDCWD);

// Until the end of the file or of the buffer.
Result<Str> read_all(int fd, std::span<char> buffer);
Result<Str> read_file(const char* path, std::span<char> buffer, int folder = AT_FDCWD);
Result<Str> read_link(const char* path, std::span<char> buffer, int folder = AT_FDCWD);
Result<> write_all(int fd, Str bytes);

// The lines or words of a file of any size. Each ends with the separator, and is shorter than the buffer.
class Pieces {
 public:
  Pieces(Fd file, char separator) : file_(std::move(file)), separator_(separator) {}

  // Empty at the end, and after an error.
  Str next();

 private:
  Fd file_;
  char separator_;
  Str rest_ = "";
  std::array<char, 1024> buffer_;
};

// The entries of a folder whose names are numbers, such as /proc.
class NumberedEntries {
 public:
  explicit NumberedEntries(int folder) : folder_(folder) {}

  static constexpr int end = -1;
  Result<> next();

 private:
  int folder_;
  std::size_t size_ = 0;
  std::size_t at_ = 0;
  std::array<char, 2048> buffer_;
};

// Closes every descriptor above 2 that podinit inherited. `own` is the only other one that is open, or -1;
// with `more_are_own`, there may be any number.
void close_inherited(int own, bool more_are_own);

}  // namespace podinit
