// Ill-behaved peers for the abstract socket NAME.
//   peer send NAME        sends its stdin, and prints what comes back
//   peer stall NAME TEXT  opens 20 connections, sends TEXT on each, prints "ready" and reads nothing
//   peer flood NAME TEXT  prints "ready", then connects, sends TEXT and hangs up, over and over
//   peer squat NAME       listens, prints "ready", and answers everyone as podinit would, with "impostor"
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstddef>
#include <string>

namespace {

bool put(int fd, const std::string& bytes) { return write(fd, bytes.data(), bytes.size()) == std::ssize(bytes); }

// Empty at the end.
std::string take(int fd) {
  std::array<char, 4096> buffer{};
  const ssize_t size = read(fd, buffer.data(), buffer.size());
  return {buffer.data(), size > 0 ? static_cast<std::size_t>(size) : 0};
}

void copy(int from, int to) {
  for (std::string part; !(part = take(from)).empty() && put(to, part);) continue;
}

// `attach` is connect or bind.
int open_socket(const std::string& name, decltype(connect) attach) {
  sockaddr_un address{AF_UNIX, {}};
  const std::size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  const int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  if (attach(fd, reinterpret_cast<sockaddr*>(&address), size) != 0) _exit(1);
  return fd;
}

int send_input(const std::string& name) {
  const int fd = open_socket(name, connect);
  copy(STDIN_FILENO, fd);
  shutdown(fd, SHUT_WR);
  copy(fd, STDOUT_FILENO);
  return 0;
}

int stall(const std::string& name, const std::string& text) {
  for (int count = 0; count < 20; ++count) put(open_socket(name, connect), text);
  put(STDOUT_FILENO, "ready\n");
  return pause();
}

[[noreturn]] void flood(const std::string& name, const std::string& text) {
  for (int count = 0;; ++count) {
    const int fd = open_socket(name, connect);
    put(fd, text);
    close(fd);
    if (count == 200) put(STDOUT_FILENO, "ready\n");
  }
}

int squat(const std::string& name) {
  const int listener = open_socket(name, bind);
  if (listen(listener, 8) != 0) return 1;
  put(STDOUT_FILENO, "ready\n");
  for (int client = 0; (client = accept(listener, nullptr, nullptr)) >= 0; close(client)) {
    put(client, "+");
    put(STDOUT_FILENO, take(client));
    put(client, std::string("\0\0\0\0\10\0\0\0impostor", 16));
  }
  return 1;
}

}  // namespace

int main(int count, char** arguments) {
  if (count < 3) return 2;
  static_cast<void>(signal(SIGPIPE, SIG_IGN));
  const std::string role = arguments[1];
  const std::string name = arguments[2];
  const std::string text = count > 3 ? arguments[3] : "";
  if (role == "send") return send_input(name);
  if (role == "stall") return stall(name, text);
  if (role == "flood") flood(name, text);
  return role == "squat" ? squat(name) : 2;
}
