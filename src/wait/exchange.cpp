#include "wait/exchange.h"

#include <cstring>

#include "os/clock.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

// Where nothing listens on a local port, the kernel may pick that very port to connect from, and the two ends meet.
bool is_connected_to_itself(int socket) {
  sockaddr_storage own{};
  sockaddr_storage peer{};
  socklen_t own_size = sizeof own;
  socklen_t peer_size = sizeof peer;
  return SYS(getsockname, socket, reinterpret_cast<sockaddr*>(&own), &own_size) &&
         SYS(getpeername, socket, reinterpret_cast<sockaddr*>(&peer), &peer_size) &&
         std::memcmp(&own, &peer, sizeof own) == 0;
}

}  // namespace

void Exchange::begin(const sockaddr& address, socklen_t size) {
  std::memcpy(&address_, &address, size);
  address_size_ = size;
  result_.kind = Kind::connect_silent;
  connect();
}

void Exchange::connect() {
  Result<Fd> socket = Fd::adopt(SYS(socket, address_.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!socket) return fail(socket.code());
  socket_ = std::move(socket).value_or({});
  awaits_connection_ = true;
  const Result<> begun = SYS(connect, socket_.get(), reinterpret_cast<sockaddr*>(&address_), address_size_);
  if (!begun && begun.code() != EINPROGRESS) fail(begun.code());
}

pollfd Exchange::watch() const { return {socket_.get(), static_cast<short>(awaits_connection_ ? POLLOUT : POLLIN), 0}; }

void Exchange::advance(const Target& target) {
  if (result_.kind == Kind::no_reply) return read_reply(target);
  std::exchange(awaits_connection_, false) ? on_connected(target) : send_request(target);
}

void Exchange::on_connected(const Target& target) {
  int code = 0;
  socklen_t size = sizeof code;
  if (const Result<> asked = SYS(getsockopt, socket_.get(), SOL_SOCKET, SO_ERROR, &code, &size); !asked) {
    code = asked.code();
  }
  if (code == 0 && is_connected_to_itself(socket_.get())) {
    const linger at_once{1, 0};  // or the port would stay taken for a minute, and the server could not have it
    SYS(setsockopt, socket_.get(), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once).ignore();
    code = ECONNREFUSED;
  }
  const bool was_accepted = code == 0 || code == ECONNRESET || code == EPIPE;
  if (!was_accepted) return fail(code);
  target.kind == Target::Kind::tcp ? end(ProbeResult::with(Kind::met, 0)) : send_request(target);
}

void Exchange::send_request(const Target& target) {
  if (target.tls != Target::Tls::none) {
    result_ = tls_.shake_hands(socket_.get(), target);
    if (result_.kind == Kind::handshake_silent) return;
    if (tls_.fall_back()) {
      end(ProbeResult::with(Kind::handshake_silent, 0));
      return connect();
    }
    if (!result_.is_met()) return socket_.close();
  }
  FixedText<longest_dialogue> request;
  write_request(target, request);
  const Result<> sent = tls_.has_begun() ? tls_.send(request.view())
                                         : SYS(send, socket_.get(), request.data(), request.size(), MSG_NOSIGNAL);
  result_.kind = Kind::no_reply;
  // A server that has closed already may have said why.
  if (!sent && sent.code() != EPIPE && sent.code() != ECONNRESET) fail(sent.code());
}

void Exchange::read_reply(const Target& target) {
  std::array<char, TlsSession::longest_record> buffer;
  const Result<> count = tls_.has_begun() ? tls_.read(buffer) : SYS(read, socket_.get(), buffer.data(), buffer.size());
  if (count.code() == EAGAIN) return;
  if (!count && count.code() != ECONNRESET) return fail(count.code());
  // A reset ends the reply as a close does.
  const auto verdict = reply_.take(target, {buffer.data(), static_cast<std::size_t>(count.value_or(0))});
  if (const Str answer = reply_.answer(); !answer.empty()) {
    SYS(send, socket_.get(), answer.data(), answer.size(), MSG_NOSIGNAL).ignore();  // the next read tells
  }
  if (!verdict) return;
  if (verdict->is_met() && target.kind == Target::Kind::postgres) take_leave();
  end(*verdict);
}

// PostgreSQL logs an error for a client that goes while it is still being welcomed.
void Exchange::take_leave() {
  SYS(shutdown, socket_.get(), SHUT_WR).ignore();
  std::array<char, 1024> unread;
  const Micros deadline = read_clock() + 100 * millisecond;
  for (Micros left = 0; (left = time_until(deadline)) > 0 && wait_for(socket_.get(), POLLIN, left);) {
    if (SYS(read, socket_.get(), unread.data(), unread.size()).value_or(0) == 0) return;
  }
}

void Exchange::fail(int code) {
  if (code == EPROTO && tls_.has_begun()) return end(tls_.fault());
  // A host with no IPv6 fails on those addresses at once. That must not hide what its IPv4 addresses said.
  const bool no_route = code == EAFNOSUPPORT || code == ENETUNREACH || code == EADDRNOTAVAIL;
  end(ProbeResult::with(no_route ? Kind::unreachable : Kind::error, code));
}

void Exchange::end(const ProbeResult& result) {
  result_ = result;
  socket_.close();
}

}  // namespace podinit
