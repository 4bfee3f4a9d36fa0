// Stands in for tls.cpp. The options refuse a target that needs TLS, so no session begins.
#include <cerrno>

#include "wait/tls/tls.h"

namespace podinit {

Str tls_notice() { return ""; }

// NOLINTBEGIN(readability-convert-member-functions-to-static,readability-make-member-function-const)
ProbeResult TlsSession::shake_hands(int /*socket*/, const Target& /*target*/) { return fault(); }
bool TlsSession::fall_back() { return false; }
Result<> TlsSession::send(Str /*bytes*/) { return Error{"TLS", EPROTO}; }
Result<> TlsSession::read(std::span<char> /*into*/) { return Error{"TLS", EPROTO}; }
ProbeResult TlsSession::fault() const { return ProbeResult::with(ProbeResult::Kind::cannot_try, EPROTONOSUPPORT); }
// NOLINTEND(readability-convert-member-functions-to-static,readability-make-member-function-const)

}  // namespace podinit
