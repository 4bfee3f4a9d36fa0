// Whether a server's certificate is good for a host, and if not, why. Only in podinit-tls.
#pragma once

#include <mbedtls/x509_crt.h>

#include "wait/probe_result.h"

namespace podinit {

// Against SSL_CERT_FILE or else the image's CA bundle. `met`, or every fault that it has.
ProbeResult check_certificate(const mbedtls_x509_crt& chain, const char* host);

}  // namespace podinit
