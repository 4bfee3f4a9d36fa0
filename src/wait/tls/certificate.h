// Mbed TLS's verify callback: it names each fault of a server's certificate, and follows curl where the library's
// rules differ. Only in podinit-tls.
#pragma once

#include <mbedtls/ssl.h>

#include "wait/tls/ca_bundle.h"

namespace podinit {

bool is_ip_address(const char* host);

class CertificateCheck {
 public:
  // Makes the handshake fail unless the certificate is good for the host. Until `bundle` is loaded, none is.
  void require(mbedtls_ssl_config& config, const char* host);

  CaBundle bundle;
  ProbeResult faults = ProbeResult::with(ProbeResult::Kind::met, 0);

  // From the server's own certificate up, with what the library holds against each.
  struct Chain {
    struct Link {
      const mbedtls_x509_crt* certificate;
      std::uint32_t flags;
    };
    std::array<Link, MBEDTLS_X509_MAX_VERIFY_CHAIN_SIZE> links;
    std::size_t size;
  };

 private:
  static int on_certificate(void* check, mbedtls_x509_crt* certificate, int depth, std::uint32_t* flags);
  std::uint32_t judge(const mbedtls_x509_crt& sent);
  void apply_curls_rules();
  void describe(const Chain::Link& link, const mbedtls_x509_crt& sent);

  FixedText<256> host_;
  Chain chain_{};
};

}  // namespace podinit
