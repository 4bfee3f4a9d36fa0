// The test's own end of a Unix socket.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include "support/child.h"

namespace support {

class Socket {
 public:
  explicit Socket(int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) : fd_(fd) {
    const timeval patience{patience_seconds, 0};
    REQUIRE(setsockopt(fd_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0);
  }
  Socket(Socket&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Socket& operator=(Socket&&) = delete;
  ~Socket() { close(fd_); }

  [[nodiscard]] bool connect(const std::string& path) const {
    sockaddr_un address{AF_UNIX, {}};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return ::connect(fd_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
  }

  void send(const std::string& bytes) const { REQUIRE(write(fd_, bytes.data(), bytes.size()) == std::ssize(bytes)); }

  // Empty at the end.
  [[nodiscard]] std::string receive() const {
    std::array<char, 65536> buffer{};
    const ssize_t size = read(fd_, buffer.data(), buffer.size());
    return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
  }

 private:
  int fd_;
};

}  // namespace support
