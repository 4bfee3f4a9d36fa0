#include "wait/probe.h"

#include <netdb.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>

#include "os/clock.h"
#include "os/file.h"
#include "wait/http.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

constexpr std::size_t most_addresses = 48;  // as many as musl's resolver returns
constexpr Micros connect_limit = 2 * second;
constexpr Micros reply_limit = 5 * second;

// A host with no IPv6 fails on those addresses at once. That must not hide what its IPv4 addresses said.
ProbeResult from_error(int code) {
  if (code == ECONNRESET || code == EPIPE) return {Kind::closed};
  const bool no_route = code == EAFNOSUPPORT || code == ENETUNREACH || code == EADDRNOTAVAIL;
  return ProbeResult::with(no_route ? Kind::unreachable : Kind::error, code);
}

// The talk with one address.
class Exchange {
 public:
  void begin(const addrinfo& address) {
    Result<Fd> socket = Fd::adopt(SYS(socket, address.ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const int code = socket ? SYS(connect, socket->get(), address.ai_addr, address.ai_addrlen).code() : socket.code();
    socket_ = std::move(*socket);
    result_ = {Kind::connect_silent};
    if (code != 0 && code != EINPROGRESS) end(from_error(code));
  }

  [[nodiscard]] pollfd watch() const { return {socket_.get(), static_cast<short>(connected() ? POLLIN : POLLOUT), 0}; }
  [[nodiscard]] ProbeResult result() const { return result_; }
  [[nodiscard]] bool connected() const { return result_.kind == Kind::no_reply; }

  // With no request, a connection is enough.
  void advance(Str request) { connected() ? read_reply() : send_request(request); }

 private:
  void end(ProbeResult result) {
    result_ = result;
    socket_.close();
  }

  void send_request(Str request) {
    int code = 0;
    socklen_t size = sizeof code;
    if (const Result<> asked = SYS(getsockopt, socket_.get(), SOL_SOCKET, SO_ERROR, &code, &size); !asked) {
      code = asked.code();
    }
    if (request.empty()) {
      return end(code == 0 || code == ECONNRESET || code == EPIPE ? ProbeResult{Kind::met} : from_error(code));
    }
    if (code == 0) code = SYS(send, socket_.get(), request.data(), request.size(), MSG_NOSIGNAL).code();
    if (code != 0) return end(from_error(code));
    result_ = {Kind::no_reply};
  }

  void read_reply() {
    const Result<> count = SYS(read, socket_.get(), &reply_[size_], reply_.size() - size_);
    if (!count) return end(from_error(count.code()));
    size_ += static_cast<std::size_t>(*count);
    if (const auto verdict = judge_http_reply({reply_.data(), size_})) return end(*verdict);
    if (*count == 0 || size_ == reply_.size()) end({size_ == 0 ? Kind::closed : Kind::not_http});
  }

  Fd socket_;
  ProbeResult result_;
  std::size_t size_ = 0;
  std::array<char, 4096> reply_;
};

// All at once, so that a silent address holds up none of the others.
ProbeResult try_addresses(const addrinfo* address, Str request, ProbeResult& progress) {
  std::array<Exchange, most_addresses> exchanges;
  std::array<pollfd, most_addresses> watched;
  std::size_t count = 0;
  for (; address != nullptr && count < most_addresses; address = address->ai_next) exchanges[count++].begin(*address);
  for (const Micros start = read_clock();;) {
    ProbeResult best;
    Micros limit = 0;
    for (std::size_t i = 0; i < count; ++i) {
      watched[i] = exchanges[i].watch();
      if (exchanges[i].result().kind > best.kind) best = exchanges[i].result();
      if (watched[i].fd >= 0) limit = std::max(limit, exchanges[i].connected() ? reply_limit : connect_limit);
    }
    progress = best;
    const Micros left = time_until(start + limit);
    if (best.is_met() || left == 0 || wait_for(std::span(watched).first(count), left).value_or(0) == 0) return best;
    for (std::size_t i = 0; i < count; ++i) {
      if (watched[i].revents != 0) exchanges[i].advance(request);
    }
  }
}

ProbeResult probe_network(const Target& target, ProbeResult& progress) {
  progress = {Kind::lookup_silent};
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  const FixedText<256> host("{}", {target.host});
  const FixedText<8> port("{}", {parse_unsigned(target.port, 65535).value_or(0)});
  addrinfo* addresses = nullptr;  // never freed: this process is about to end
  int code = 0;
  const Result<> asked = sys::call("getaddrinfo", [&] {
    code = ::getaddrinfo(host.c_str(), port.c_str(), &wanted, &addresses);
    return code == EAI_SYSTEM ? -1 : 0;
  });
  if (!asked || code == EAI_AGAIN || code == EAI_FAIL || code == EAI_MEMORY) return {Kind::lookup_failed};
  if (code != 0) return {Kind::no_such_host};
  if (target.kind == Target::Kind::dns) return {Kind::met};
  FixedText<2 * longest_target> request;
  if (target.kind == Target::Kind::http) write_http_request(target, request);
  return try_addresses(addresses, request.view(), progress);
}

Result<> connect_to_path(Str path) {
  Result<Fd> socket = Fd::adopt(SYS(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket) return socket.error();
  sockaddr_un address{.sun_family = AF_UNIX};
  Text(address.sun_path).add(path);
  const Result<> connected = SYS(connect, socket->get(), reinterpret_cast<sockaddr*>(&address), sizeof address);
  return connected.code() == EPROTOTYPE ? Result<>() : connected;  // someone is there, with another kind of socket
}

}  // namespace

ProbeResult probe(const Target& target, ProbeResult& progress) {
  if (target.kind != Target::Kind::file && target.kind != Target::Kind::unix_socket) {
    return probe_network(target, progress);
  }
  struct stat file {};
  const Result<> there =
      target.kind == Target::Kind::file ? SYS(stat, Path(target.path).c_str(), &file) : connect_to_path(target.path);
  return there ? ProbeResult{Kind::met} : ProbeResult::with(Kind::error, there.code());
}

}  // namespace podinit
