// The CAs that the image or the environment names. Only in podinit-tls.
#pragma once

#include <mbedtls/x509_crt.h>

#include "wait/probe_result.h"

namespace podinit {

class CaBundle {
 public:
  // SSL_CERT_FILE or else the image's bundle, and the folders of SSL_CERT_DIR. `met`, or why they cannot serve.
  ProbeResult load();
  void unload() { mbedtls_x509_crt_free(&trusted); }
  // Where a CA was looked for, and what was passed over there.
  void describe(ProbeResult& out) const;

  mbedtls_x509_crt trusted{};

 private:
  void add_folder(Str path);

  const char* file_ = nullptr;
  const char* folders_ = nullptr;
  int unusable_ = 0;  // certificates in the file
};

}  // namespace podinit
