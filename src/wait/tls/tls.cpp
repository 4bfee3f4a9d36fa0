#include "wait/tls/tls.h"

#include <arpa/inet.h>
#include <mbedtls/net_sockets.h>
#include <mbedtls/ssl.h>
#include <mbedtls/version.h>
#include <psa/crypto.h>
#include <sys/random.h>
#include <sys/socket.h>

#include <cstdlib>
#include <new>

extern "C" {  // this header does not say so itself
#include <mbedtls/psa_util.h>
}

#include "os/sys.h"
#include "wait/tls/certificate.h"

#ifdef MBEDTLS_PSA_CRYPTO_EXTERNAL_RNG
psa_status_t mbedtls_psa_external_get_random(mbedtls_psa_external_random_context_t* /*context*/, std::uint8_t* output,
                                             std::size_t output_size, std::size_t* output_length) {
  *output_length = static_cast<std::size_t>(SYS(getrandom, output, output_size, 0).value_or(0));
  return *output_length == output_size ? PSA_SUCCESS : PSA_ERROR_INSUFFICIENT_ENTROPY;
}
#endif

namespace podinit {
namespace {

bool is_ip_address(const char* host) {
  in6_addr room{};
  return ::inet_pton(contains(host, ':') ? AF_INET6 : AF_INET, host, &room) == 1;
}

}  // namespace

struct TlsSession::State {
  mbedtls_ssl_config config;
  mbedtls_ssl_context ssl;
  CertificateCheck check;
  bool lacks_bundle;
  int socket;
  int error;  // the library's last
  bool has_heard;
  bool heard_other_protocol;

  static int send(void* state, const unsigned char* bytes, std::size_t size) {
    return SYS(send, static_cast<State*>(state)->socket, bytes, size, MSG_NOSIGNAL)
        .value_or(MBEDTLS_ERR_NET_CONN_RESET);
  }

  static int receive(void* state, unsigned char* into, std::size_t size) {
    State& self = *static_cast<State*>(state);
    const Result<> count = SYS(read, self.socket, into, size);
    if (!count) return count.code() == EAGAIN ? MBEDTLS_ERR_SSL_WANT_READ : MBEDTLS_ERR_NET_CONN_RESET;
    const int received = count.value_or(0);
    if (received > 0 && !std::exchange(self.has_heard, true)) {
      self.heard_other_protocol = *into != MBEDTLS_SSL_MSG_HANDSHAKE && *into != MBEDTLS_SSL_MSG_ALERT;
    }
    return self.heard_other_protocol ? MBEDTLS_ERR_SSL_INVALID_RECORD : received;
  }

  int set_up(const char* host, bool verifies, mbedtls_ssl_protocol_version version) {
    mbedtls_ssl_config_init(&config);
    mbedtls_ssl_init(&ssl);
    if (psa_crypto_init() != PSA_SUCCESS) return MBEDTLS_ERR_SSL_INTERNAL_ERROR;
    int failure = mbedtls_ssl_config_defaults(&config, MBEDTLS_SSL_IS_CLIENT, MBEDTLS_SSL_TRANSPORT_STREAM,
                                              MBEDTLS_SSL_PRESET_DEFAULT);
    mbedtls_ssl_conf_min_tls_version(&config, version);
    mbedtls_ssl_conf_max_tls_version(&config, version);
    mbedtls_ssl_conf_rng(&config, mbedtls_psa_get_random, MBEDTLS_PSA_RANDOM_STATE);
    check.host.add(host);
    verifies ? check.require(config) : mbedtls_ssl_conf_authmode(&config, MBEDTLS_SSL_VERIFY_NONE);
    lacks_bundle = verifies;
    if (failure == 0) failure = mbedtls_ssl_setup(&ssl, &config);
    mbedtls_ssl_set_bio(&ssl, this, send, receive, nullptr);
    // The library sends the host as SNI, which takes only names. So it is told of an address after its hello.
    return failure != 0 ? failure : mbedtls_ssl_set_hostname(&ssl, is_ip_address(host) ? nullptr : host);
  }

  // A bundle is large, and each address has a session. So it is held only while it is needed.
  int shake_hands() {
    while (ssl.MBEDTLS_PRIVATE(state) != MBEDTLS_SSL_HANDSHAKE_OVER) {
      if (awaits_certificate() && std::exchange(lacks_bundle, false)) {
        check.faults = check.bundle.load();
        if (!check.faults.is_met()) return MBEDTLS_ERR_SSL_CA_CHAIN_REQUIRED;
        if (const int failure = mbedtls_ssl_set_hostname(&ssl, check.host.c_str())) return failure;
      }
      const int failure = mbedtls_ssl_handshake_step(&ssl);
      if (!awaits_certificate() || (failure != 0 && failure != MBEDTLS_ERR_SSL_WANT_READ)) check.bundle.unload();
      if (failure != 0) return failure;
    }
    return 0;
  }

  [[nodiscard]] bool awaits_certificate() const { return ssl.MBEDTLS_PRIVATE(state) == MBEDTLS_SSL_SERVER_CERTIFICATE; }

  [[nodiscard]] bool is_closed() const {
    return error == MBEDTLS_ERR_SSL_CONN_EOF || error == MBEDTLS_ERR_NET_CONN_RESET ||
           error == MBEDTLS_ERR_SSL_PEER_CLOSE_NOTIFY;
  }

  // The one with which the server ended the session; -1 if it sent none. 3.6 has no call for it.
  [[nodiscard]] int alert() const {
    return error == MBEDTLS_ERR_SSL_FATAL_ALERT_MESSAGE ? ssl.MBEDTLS_PRIVATE(in_msg)[1] : -1;
  }

  // The library puts a message together in the room for one record, and cannot be configured to have more.
  [[nodiscard]] bool got_too_much() const {
    return error == MBEDTLS_ERR_SSL_BAD_INPUT_DATA && ssl.MBEDTLS_PRIVATE(in_hslen) > MBEDTLS_SSL_IN_CONTENT_LEN;
  }

  // The library drops one with a kind of signature that it lacks. Unverified, that shows only when its key is needed.
  [[nodiscard]] bool dropped_certificate() const {
    const mbedtls_ssl_session* session = ssl.MBEDTLS_PRIVATE(session_negotiate);
    const mbedtls_x509_crt* sent = session != nullptr ? session->MBEDTLS_PRIVATE(peer_cert) : nullptr;
    return sent != nullptr && sent->version == 0;
  }

  [[nodiscard]] bool failed_on_certificate() const {
    return got_too_much() || dropped_certificate() || (awaits_certificate() && !is_closed() && alert() < 0);
  }

  // For the faults that the library finds outside its callback, too.
  [[nodiscard]] ProbeResult certificate_fault() const {
    if (!check.faults.is_met()) return check.faults;
    const std::uint32_t flags = error == MBEDTLS_ERR_SSL_BAD_CERTIFICATE ? mbedtls_ssl_get_verify_result(&ssl) : 0;
    const char* words =
        "the server's certificate cannot be parsed: Mbed TLS lacks a key type, signature or critical "
        "extension in its chain, such as name constraints (error {})";
    if (got_too_much()) {
      words = "the server's certificates, or the CAs that it lists, take more than the 16 kB that Mbed TLS can hold";
    } else if (error == MBEDTLS_ERR_X509_FATAL_ERROR) {
      static_assert(MBEDTLS_X509_MAX_INTERMEDIATE_CA == 8);
      words = "the certificate has more than the 8 intermediate CAs that Mbed TLS can follow";
    } else if ((flags & MBEDTLS_X509_BADCERT_EXT_KEY_USAGE) != 0) {
      words = "the certificate is not meant for a server";
    } else if ((flags & MBEDTLS_X509_BADCERT_KEY_USAGE) != 0) {
      words =
          "the certificate's key usage does not allow this handshake; issue it with digitalSignature and, for RSA, "
          "keyEncipherment";
    }
    return ProbeResult::saying(ProbeResult::Kind::explained, words, {error});
  }

  Result<> outcome(int returned) {
    if (returned >= 0) return returned;
    error = returned;
    if (is_closed()) return 0;
    return Error{"TLS", error == MBEDTLS_ERR_SSL_WANT_READ ? EAGAIN : EPROTO};
  }
};

namespace {

using Kind = ProbeResult::Kind;

const char* meaning_of_alert(int alert) {
  constexpr int certificate_required = 116;
  switch (alert) {
    case MBEDTLS_SSL_ALERT_MSG_PROTOCOL_VERSION: return ": it has neither TLS 1.2 nor 1.3";
    case MBEDTLS_SSL_ALERT_MSG_HANDSHAKE_FAILURE: return ": no cipher in common, or it wants a client certificate";
    case MBEDTLS_SSL_ALERT_MSG_UNRECOGNIZED_NAME: return ": it does not serve this name";
    case MBEDTLS_SSL_ALERT_MSG_BAD_CERT:
    case certificate_required: return ": it wants a client certificate";
    default: return "";
  }
}

}  // namespace

Str tls_notice() {
  return "\npodinit-tls also holds Mbed TLS " MBEDTLS_VERSION_STRING
         ", Copyright The Mbed TLS Contributors, under the\n"
         "Apache License, version 2.0. Each release comes with that text (NOTICES).\n";
}

ProbeResult TlsSession::shake_hands(int socket, const Target& target) {
  Str name = first(target.host(), target.host().find('%'));
  if (name.ends_with('.')) name.remove_suffix(1);
  const FixedText<256> host("{}", {name});
  if (state_ == nullptr) {
    void* memory = std::malloc(sizeof(State));  // NOLINT(*-no-malloc): no operator new is linked
    if (memory == nullptr) return ProbeResult::with(Kind::cannot_try, ENOMEM);
    state_ = new (memory) State{};
    state_->socket = socket;
    state_->error = state_->set_up(host.c_str(), target.tls != Target::Tls::unverified,
                                   failed_ == nullptr ? MBEDTLS_SSL_VERSION_TLS1_3 : MBEDTLS_SSL_VERSION_TLS1_2);
    if (state_->error != 0) return fault();
  }
  state_->error = state_->shake_hands();
  if (state_->error == MBEDTLS_ERR_SSL_WANT_READ) return ProbeResult::with(Kind::handshake_silent, 0);
  return state_->error == 0 ? ProbeResult::with(Kind::met, 0) : fault();
}

bool TlsSession::fall_back() {
  if (failed_ != nullptr || state_ == nullptr || state_->error == 0 || state_->failed_on_certificate()) return false;
  failed_ = std::exchange(state_, nullptr);
  return true;
}

Result<> TlsSession::send(Str bytes) {
  return state_->outcome(
      mbedtls_ssl_write(&state_->ssl, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()));
}

Result<> TlsSession::read(std::span<char> into) {
  return state_->outcome(mbedtls_ssl_read(&state_->ssl, reinterpret_cast<unsigned char*>(into.data()), into.size()));
}

ProbeResult TlsSession::fault() const {
  const auto say = [](const char* pattern, Args args = {}) {
    return ProbeResult::saying(Kind::explained, pattern, args);
  };
  // Of a server that has no TLS 1.2, what matters is why TLS 1.3 failed.
  const bool lacks_tls12 = failed_ != nullptr && state_->alert() == MBEDTLS_SSL_ALERT_MSG_PROTOCOL_VERSION;
  const State& state = lacks_tls12 ? *failed_ : *state_;
  if (state.heard_other_protocol) return say("the server speaks no TLS on this port; try http:// or redis://");
  if (state.is_closed()) return say("the server closed the connection in the TLS handshake");
  if (const int alert = state.alert(); alert >= 0) {
    return say("the server refused TLS with alert {}{}", {alert, meaning_of_alert(alert)});
  }
  if (state.error == MBEDTLS_ERR_SSL_BAD_PROTOCOL_VERSION) return say("the server has neither TLS 1.2 nor 1.3");
  if (state.failed_on_certificate()) return state.certificate_fault();
  return say("TLS failed (Mbed TLS error {})", {state.error});
}

}  // namespace podinit
