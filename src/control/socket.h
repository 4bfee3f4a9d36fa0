// The control socket, from podinit's end, and what both ends agree on.
//
// Its abstract name, podinit/PID/RANDOM, cannot be taken first; `ctl` finds it in /proc/net/unix. The exchange is:
// a greeting byte from podinit, one line from the client (control/request.h), then a ReplyHeader and that many bytes.
//
// Linux names the peer at once, and a stranger's greeting is a refusal. gVisor names only the sender of each message,
// so there everyone is greeted, and a stranger's reply is the refusal.
#pragma once

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/text.h"
#include "control/request.h"
#include "os/file.h"
#include "os/pages.h"
#include "proc/process.h"

namespace podinit {

inline constexpr Str socket_prefix = "podinit/";
inline constexpr char greeting_welcome = '+';
inline constexpr char greeting_refused = '-';
inline constexpr std::size_t longest_reply = 8 << 20;  // more than the kernel allows an environment

inline constexpr const char* refusal = "permission denied: podinit serves only root and its own user";

struct ReplyHeader {
  std::uint32_t status = 0;
  std::uint32_t size = 0;
};

struct AbstractAddress {
  explicit AbstractAddress(Str name);
  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  sockaddr_un address{.sun_family = AF_UNIX};
  socklen_t size;
};

// Nothing where the kernel does not tell: gVisor answers with the caller's own ids.
std::optional<ucred> peer_of(int socket);

// Has the kernel note who sends each message from now on.
Result<> ask_for_senders(int socket);
// As read(2). The sender's pid is 0 where the kernel does not tell.
Result<> read_with_sender(int socket, std::span<char> into, ucred& sender);

// Answers one line; returns the status for `ctl`.
class Responder {
 public:
  virtual int respond(Str line, Text& reply) = 0;

 protected:
  ~Responder() = default;
};

// Nothing here blocks. A silent client loses its slot after a moment, if that is needed; one that is taking a long
// reply keeps it for as long as it goes on reading. New ones wait in the queue meanwhile.
class ControlServer {
 public:
  static constexpr std::size_t most_clients = 8;
  static constexpr std::size_t most_descriptors = most_clients + 1;

  Result<> listen();

  // Fills in most_descriptors entries, and after the wait serves those that are ready.
  // Returns the longest that this wait may take.
  [[nodiscard]] Micros watch(std::span<pollfd> entries) const;
  void serve(std::span<const pollfd> entries, Responder& responder);

 private:
  struct Client {
    Fd socket;
    Pages buffer;  // the request, and then the reply
    std::size_t received = 0;
    Str unsent;
    Micros keeps_slot_until = 0;
    bool trusted = false;  // otherwise each part of the request has to come from someone who is
  };

  [[nodiscard]] std::size_t next_slot() const;
  void accept();
  static void receive(Client& client, Responder& responder);
  static void send(Client& client);

  Fd listener_;
  Fd reserve_;  // given up to turn a client away when no descriptor is free
  std::array<Client, most_clients> clients_;
};

}  // namespace podinit
