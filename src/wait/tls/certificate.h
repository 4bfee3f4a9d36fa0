// Puts into words why Mbed TLS refuses a server's certificate. It has no say in the verdict. Only in podinit-tls.
#pragma once

#include <mbedtls/ssl.h>

#include "wait/tls/ca_bundle.h"

namespace podinit {

class CertificateCheck {
 public:
  // Makes the handshake fail unless the library finds the certificate good. Until `bundle` is loaded, none is.
  void require(mbedtls_ssl_config& config);

  FixedText<256> host;
  CaBundle bundle;
  ProbeResult faults = ProbeResult::with(ProbeResult::Kind::met, 0);

 private:
  static int on_certificate(void* check, mbedtls_x509_crt* certificate, int depth, std::uint32_t* flags);
  void describe(const mbedtls_x509_crt& certificate, bool is_leaf, std::uint32_t flags);
};

}  // namespace podinit
