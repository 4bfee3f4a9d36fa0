#include "control/socket.h"

#include <sys/random.h>

#include <algorithm>
#include <cstring>

#include "base/status.h"
#include "os/clock.h"
#include "proc/container.h"

namespace podinit {
namespace {

// For a client that has been greeted to get its turn on a processor, however many others have just started.
constexpr Micros time_to_ask = 250 * millisecond;

// A user who has no id in this user namespace shows as the overflow id, which podinit may have too. Only the real
// owner of a process may read its folder of descriptors, and no capability reaches one that has no id here.
bool is_own_user(const ucred& peer) {
  if (peer.uid != ::geteuid()) return false;
  std::array<char, 16> buffer;
  const Str overflow = trim(read_file("/proc/sys/kernel/overflowuid", buffer).value_or("65534"));
  return parse_unsigned(overflow, never) != peer.uid || open_file(FixedText<32>("/proc/{}/fd", {peer.pid}).c_str());
}

bool is_trusted(const ucred& peer) {
  return (peer.uid == 0 || is_own_user(peer)) && in_this_container(peer.pid).value_or(false);
}

}  // namespace

AbstractAddress::AbstractAddress(Str name) {
  Text path(std::span(address.sun_path).subspan(1));
  path.add(name);
  size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + path.size());
}

std::optional<ucred> peer_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  // Neither end ever connects to itself.
  if (!SYS(getsockopt, socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.pid == ::getpid()) return std::nullopt;
  return peer;
}

Result<> ask_for_senders(int socket) {
  const int on = 1;
  return SYS(setsockopt, socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof on);
}

Result<> read_with_sender(int socket, std::span<char> into, ucred& sender) {
  iovec data{into.data(), into.size()};
  // Credentials come before any other kind, and leave no room for descriptors.
  alignas(cmsghdr) std::array<char, CMSG_LEN(sizeof(ucred))> control{};
  msghdr message{};
  message.msg_iov = &data;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = sizeof control;
  const Result<> count = SYS(recvmsg, socket, &message, 0);
  cmsghdr header{};
  std::memcpy(&header, control.data(), sizeof header);
  sender = {};
  if (header.cmsg_type == SCM_CREDENTIALS) std::memcpy(&sender, &control[CMSG_LEN(0)], sizeof sender);
  return count;
}

Result<> ControlServer::listen() {
  TRY_LET(socket, Fd::adopt(SYS(socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)));
  auto random = static_cast<std::uint64_t>(read_clock());
  SYS(getrandom, &random, sizeof random, GRND_NONBLOCK).ignore();
  const AbstractAddress address(FixedText<64>("{}{}/{}", {socket_prefix, ::getpid(), random >> 1}).view());
  TRY(SYS(bind, socket.get(), address.get(), address.size));
  TRY(SYS(listen, socket.get(), 128));
  listener_ = std::move(socket);
  reserve_ = Fd::adopt(SYS(fcntl, listener_.get(), F_DUPFD_CLOEXEC, 0)).value_or({});
  return {};
}

std::size_t ControlServer::next_slot() const {
  const auto claim = [](const Client& client) { return client.keeps_slot_until; };
  return static_cast<std::size_t>(std::ranges::min_element(clients_, {}, claim) - clients_.begin());
}

Micros ControlServer::watch(std::span<pollfd> entries) const {
  for (std::size_t i = 0; i < most_clients; ++i) {
    entries[i] = {clients_[i].socket.get(), static_cast<short>(clients_[i].unsent.empty() ? POLLIN : POLLOUT), 0};
  }
  const Micros wait = time_until(clients_[next_slot()].keeps_slot_until);
  entries[most_clients] = {wait == 0 ? listener_.get() : -1, POLLIN, 0};
  return wait == 0 ? never : wait;
}

void ControlServer::serve(std::span<const pollfd> entries, Responder& responder) {
  for (std::size_t i = 0; i < most_clients; ++i) {
    Client& client = clients_[i];
    if (entries[i].revents == 0 || !client.socket.is_open()) continue;
    client.unsent.empty() ? receive(client, responder) : send(client);
  }
  if (entries[most_clients].revents != 0 && time_until(clients_[next_slot()].keeps_slot_until) == 0) accept();
}

void ControlServer::accept() {
  const auto take = [&] {
    return Fd::adopt(SYS(accept4, listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  };
  Result<Fd> taken = take();
  Fd* const socket = taken.get();
  if (socket == nullptr) {
    if (taken.code() == EAGAIN) return;
    // A connection left in the queue would wake the loop for ever.
    reserve_.close();
    if (const int code = take().code(); code != 0 && code != EAGAIN) listener_.close();
    reserve_ = Fd::adopt(SYS(fcntl, listener_.get(), F_DUPFD_CLOEXEC, 0)).value_or({});
    return;
  }
  const std::optional<ucred> peer = peer_of(socket->get());
  const bool welcome = peer ? is_trusted(*peer) : static_cast<bool>(ask_for_senders(socket->get()));
  const char greeting = welcome ? greeting_welcome : greeting_refused;
  if (!SYS(send, socket->get(), &greeting, 1, MSG_NOSIGNAL) || !welcome) return;
  Pages buffer(longest_reply);
  if (buffer.empty()) return;
  clients_[next_slot()] = {std::move(*socket), std::move(buffer), 0, {}, read_clock() + time_to_ask, peer.has_value()};
}

void ControlServer::receive(Client& client, Responder& responder) {
  const std::span<char> buffer = client.buffer.as();
  const std::span<char> room = buffer.first(longest_request).subspan(client.received);
  ucred sender{};
  const Result<> count = client.trusted ? SYS(read, client.socket.get(), room.data(), room.size())
                                        : read_with_sender(client.socket.get(), room, sender);
  if (count.code() == EAGAIN) return;
  const bool refused = !client.trusted && !is_trusted(sender);
  client.received += static_cast<std::size_t>(count.value_or(0));
  const Str text(buffer.data(), client.received);
  // Only a whole line counts: "exit 1" may be the start of "exit 12".
  if (!refused && !text.ends_with('\n')) {
    if (count.value_or(0) == 0 || client.received == longest_request) client = {};
    return;
  }
  const std::span<char> message = buffer.subspan(longest_request);
  Text reply(message.subspan(sizeof(ReplyHeader)));
  if (refused) reply.format("podinit: {}\n", {refusal});
  const auto status = static_cast<std::uint32_t>(refused ? status::refused : responder.respond(text, reply));
  const ReplyHeader header{status, static_cast<std::uint32_t>(reply.size())};
  std::memcpy(message.data(), &header, sizeof header);
  client.unsent = {message.data(), sizeof header + reply.size()};
  send(client);
}

void ControlServer::send(Client& client) {
  const Result<> count = SYS(send, client.socket.get(), client.unsent.data(), client.unsent.size(), MSG_NOSIGNAL);
  client.unsent.remove_prefix(static_cast<std::size_t>(count.value_or(0)));
  if (count) client.keeps_slot_until = read_clock() + 2 * second;
  if (client.unsent.empty() || (!count && count.code() != EAGAIN)) client = {};
}

}  // namespace podinit
