// The talk with one address: the connection, TLS where the target has it, the request and the reply.
// It waits for the server only once it has a verdict, for at most 100 ms.
#pragma once

#include <poll.h>
#include <sys/socket.h>

#include "os/file.h"
#include "wait/dialogue.h"
#include "wait/tls/tls.h"

namespace podinit {

class Exchange {
 public:
  void begin(const sockaddr& address, socklen_t size);

  // The descriptor is negative once the exchange is over.
  [[nodiscard]] pollfd watch() const;
  // When that is ready.
  void advance(const Target& target);

  // So far, while it goes on.
  [[nodiscard]] const ProbeResult& result() const { return result_; }
  [[nodiscard]] bool is_connecting() const { return result_.kind == ProbeResult::Kind::connect_silent; }
  [[nodiscard]] Str location() const { return reply_.location(); }

 private:
  void connect();
  void on_connected(const Target& target);
  void send_request(const Target& target);
  void read_reply(const Target& target);
  void take_leave();
  void fail(int code);
  void end(const ProbeResult& result);

  sockaddr_storage address_{};
  socklen_t address_size_ = 0;
  bool awaits_connection_ = false;  // the first, or the one for TLS 1.2
  Fd socket_;
  TlsSession tls_;
  ProbeResult result_;
  ServerReply reply_;
};

}  // namespace podinit
