// Servers that misbehave, on loopback. `mock MANNER WHERE` returns once it listens, and serves on in the background.
// WHERE is a port, or the path of a Unix socket. Each request is appended to the file "requests".
//   reply     sends the file "reply", and closes       drip   sends that file a byte at a time
//   endless   sends that file, then never stops        close  closes with no reply
//   mute      accepts, and says nothing                udp    takes datagrams, and answers none
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>

namespace {

template <typename Address>
int bound(int family, int type, const Address& address) {
  const int fd = socket(family, type, 0);
  if (fd < 0 || bind(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) _exit(1);
  if (type == SOCK_STREAM && listen(fd, 128) != 0) _exit(1);
  return fd;
}

int open_server(int type, const std::string& where) {
  if (where.starts_with('/')) {
    sockaddr_un address{AF_UNIX, {}};
    where.copy(address.sun_path, sizeof address.sun_path - 1);
    return bound(AF_UNIX, type, address);
  }
  const auto port = static_cast<in_port_t>(std::stoi(where));
  return bound(AF_INET, type, sockaddr_in{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}});
}

void record_request(int fd) {
  std::array<char, 8192> request{};
  const ssize_t size = read(fd, request.data(), request.size());
  if (size > 0) std::ofstream("requests", std::ios::app).write(request.data(), size);
}

bool put(int fd, const std::string& bytes) { return send(fd, bytes.data(), bytes.size(), MSG_NOSIGNAL) >= 0; }

void serve(const std::string& manner, int client) {
  record_request(client);
  if (manner == "close") return;
  if (manner == "mute") return record_request(client);
  std::ostringstream reply;
  reply << std::ifstream("reply").rdbuf();
  if (manner == "drip") {
    const int on = 1;
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    for (const char byte : reply.str()) put(client, {byte}), usleep(5000);
    return;
  }
  put(client, reply.str());
  while (manner == "endless" && put(client, std::string(4096, 'x'))) continue;
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): a wrong call may crash it
  if (count != 3) return 2;
  const std::string manner = arguments[1];
  const int server = open_server(manner == "udp" ? SOCK_DGRAM : SOCK_STREAM, arguments[2]);
  if (daemon(1, 0) != 0) return 1;
  if (manner == "udp") {
    for (;;) record_request(server);
  }
  for (int client = 0; (client = accept(server, nullptr, nullptr)) >= 0; close(client)) serve(manner, client);
  return 1;
}
