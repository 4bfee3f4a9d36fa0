// The client's end of TLS, on a socket that does not block. podinit-tls links tls.cpp, and podinit no_tls.cpp.
#pragma once

#include "base/result.h"
#include "config/target.h"
#include "wait/probe_result.h"

namespace podinit {

// The library and its licence, as --license prints them; empty in a podinit with no TLS.
Str tls_notice();

// For a probe's child alone: what a session allocates is never freed.
class TlsSession {
 public:
  // Goes as far as it can without waiting: `handshake_silent` while it needs more from the server, and `met` once the
  // handshake is done and the certificate as good as the target asks.
  ProbeResult shake_hands(int socket, const Target& target);
  // A handshake offers one version, TLS 1.3 at first: Mbed TLS before 3.6.8 is unsafe with two (CVE-2026-115490).
  // True if that one has failed, and not over the certificate. The next, on a new connection, then offers TLS 1.2.
  bool fall_back();

  [[nodiscard]] bool has_begun() const { return state_ != nullptr; }
  // As send(2) and read(2). After EPROTO, `fault` says more. A read needs room for a whole record.
  static constexpr std::size_t longest_record = 16384;
  Result<> send(Str bytes);
  Result<> read(std::span<char> into);
  [[nodiscard]] ProbeResult fault() const;

 private:
  struct State;
  State* state_ = nullptr;
  State* failed_ = nullptr;  // that of TLS 1.3, after a fall back
};

}  // namespace podinit
