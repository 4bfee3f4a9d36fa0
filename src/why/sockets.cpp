#include "why/sockets.h"

#include <arpa/inet.h>

#include "base/bit_set.h"

namespace podinit {
namespace {

using Use = Socket::Use;
using SocketSlot = HashTable<Socket*>::Slot;

constexpr unsigned first_ephemeral_port = 32768;
constexpr unsigned dns_port = 53;

std::size_t count_sockets(const Capture& capture) {
  std::size_t count = 0;
  for (const Str table : {capture.tcp, capture.tcp6, capture.udp, capture.udp6, capture.unix_sockets}) {
    count += static_cast<std::size_t>(std::ranges::count(table, '\n')) + 1;
  }
  return count;
}

unsigned hex_number(Str text) { return static_cast<unsigned>(parse_hex(text).value_or(0)); }

unsigned port_of(Str address) { return hex_number(skip(address, address.rfind(':') + 1)) % 65536; }

// The kernel resends a segment now and then on any network. Several times in a row, the peer has gone.
Use use_of_tcp(Str state, const Socket& socket) {
  constexpr unsigned tries_of_a_lost_peer = 4;
  if (state == "0A") return Use::listening;
  if (state == "02" || (state == "01" && socket.tries >= tries_of_a_lost_peer)) return Use::connecting;
  return state == "01" ? Use::outgoing : Use::other;
}

Use use_of_udp(Str state, const Socket& socket) {
  if (state == "01") return port_of(socket.address) == dns_port ? Use::dns : Use::other;
  return socket.port < first_ephemeral_port ? Use::listening : Use::asking;
}

}  // namespace

std::size_t Sockets::storage_size(const Capture& capture) {
  return count_sockets(capture) * (sizeof(Socket) + 2 * sizeof(SocketSlot));
}

Sockets::Sockets(const Capture& capture, std::span<std::byte>& storage)
    : all_(carve<Socket>(storage, count_sockets(capture))),
      by_inode_(carve<SocketSlot>(storage, 2 * all_.capacity()), all_.capacity()) {
  add_internet(capture.tcp, false);
  add_internet(capture.tcp6, false);
  BitSet<65536> served;
  for (const Socket& socket : all_) {
    if (socket.use == Use::listening) served.add(socket.port);
  }
  for (Socket& socket : all_) {
    if (socket.use != Use::listening && served.has(socket.port)) socket.use = Use::incoming;
  }
  add_internet(capture.udp, true);
  add_internet(capture.udp6, true);
  add_unix(capture.unix_sockets);
}

// A heading, and a connection that its process has closed, have no inode.
void Sockets::add(Str inode, const Socket& socket) {
  const std::uint64_t key = parse_unsigned(inode, never).value_or(0);
  if (key != 0 && all_.push(socket)) by_inode_[key] = all_.end() - 1;
}

void Sockets::add_internet(Str table, bool is_udp) {
  enum Column { own = 1, peer, state, queues, resent = 6, user, inode = 9 };
  while (!table.empty()) {
    Str line = take_until(table, '\n');
    std::array<Str, inode + 1> words;
    for (Str& word : words) word = take_word(line);
    Socket socket{.address = words[peer],
                  .user = static_cast<unsigned>(parse_unsigned(words[user], never).value_or(0)),
                  .tries = hex_number(words[resent]) + 1,
                  .port = port_of(words[own])};
    socket.has_unsent = hex_number(take_until(words[queues], ':')) > 0;
    socket.use = is_udp ? use_of_udp(words[state], socket) : use_of_tcp(words[state], socket);
    if (socket.use == Use::listening) socket.address = words[own];
    add(words[inode], socket);
  }
}

// A listener with an abstract name is a side door, such as podinit's own, and makes no server.
void Sockets::add_unix(Str table) {
  enum Column { flags = 3, state = 5, inode };
  while (!table.empty()) {
    Str path = take_until(table, '\n');
    std::array<Str, inode + 1> words;
    for (Str& word : words) word = take_word(path);
    Socket socket{.address = path, .user = ~0U};
    if (words[flags] == "00010000" && path.starts_with('/')) socket.use = Use::listening;
    if (words[state] == "03" && path.empty()) socket.use = Use::local;
    add(words[inode], socket);
  }
}

Socket* Sockets::find(Str target) const {
  if (!take_prefix(target, "socket:[")) return nullptr;
  return by_inode_.find(parse_unsigned(take_until(target, ']'), never).value_or(0));
}

void add_address(Text& out, Str address, bool is_big_endian) {
  const Str digits = first(address, address.find(':'));
  std::array<unsigned char, 16> bytes{};
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const std::size_t place = is_big_endian ? index : index ^ 3U;  // each group of four bytes is one number
    bytes[index] = static_cast<unsigned char>(hex_number(first(skip(digits, 2 * place), 2)));
  }
  // Java reaches IPv4 peers through IPv6 sockets.
  const bool is_mapped = digits.starts_with(is_big_endian ? "00000000000000000000FFFF" : "0000000000000000FFFF0000");
  const bool is_ipv6 = digits.size() > 8 && !is_mapped;
  std::array<char, INET6_ADDRSTRLEN> host{};
  ::inet_ntop(is_ipv6 ? AF_INET6 : AF_INET, &bytes[is_mapped ? 12 : 0], host.data(), host.size());
  out.format(is_ipv6 ? "[{}]:{}" : "{}:{}", {host.data(), port_of(address)});
}

}  // namespace podinit
