// The sockets of a capture.
#pragma once

#include "base/hash_table.h"
#include "base/text.h"
#include "base/vector.h"
#include "proc/capture.h"

namespace podinit {

struct Socket {
  // In the order of how much each tells about a process that waits.
  enum class Use : std::uint8_t {
    other,
    local,     // a connected Unix socket
    incoming,  // a client's connection to a port here
    asking,    // UDP with no peer, on a port that the kernel chose
    outgoing,
    listening,
    dns,
    connecting,  // the peer acknowledges nothing, whether or not the connection was ever made
  };

  Str address;  // the peer's, or a listener's own, as the kernel prints it
  unsigned user = 0;
  unsigned tries = 0;
  unsigned port = 0;  // its own
  Use use = Use::other;
  bool has_unsent = false;
  bool has_owner = false;  // a process whose descriptors can be read
};

class Sockets {
 public:
  static std::size_t storage_size(const Capture& capture);
  // Takes its room off the front of `storage`.
  Sockets(const Capture& capture, std::span<std::byte>& storage);

  // By the target of a descriptor. Null if that is no socket of the tables.
  [[nodiscard]] Socket* find(Str target) const;
  [[nodiscard]] const Vector<Socket>& all() const { return all_; }

 private:
  void add(Str inode, const Socket& socket);
  void add_internet(Str table, bool is_udp);
  void add_unix(Str table);

  Vector<Socket> all_;
  HashTable<Socket*> by_inode_;
};

// 10.0.0.1:80 or [fd00::1]:80, from a Socket's address.
void add_address(Text& out, Str address, bool is_big_endian);

}  // namespace podinit
