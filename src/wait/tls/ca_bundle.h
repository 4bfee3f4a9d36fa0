// The CAs that the image or the environment names, read as OpenSSL reads them for curl. Only in podinit-tls.
#pragma once

#include <mbedtls/x509_crt.h>

#include "wait/probe_result.h"

namespace podinit {

inline Str text_of(const mbedtls_x509_buf& buffer) { return {reinterpret_cast<const char*>(buffer.p), buffer.len}; }

class CaBundle {
 public:
  // SSL_CERT_FILE or else the image's bundle, and the folders of SSL_CERT_DIR. `met`, or why they cannot serve.
  ProbeResult load();
  void unload();
  // Where a CA was looked for, and what was passed over there.
  void describe(ProbeResult& out) const;

  mbedtls_x509_crt trusted{};
  mbedtls_x509_crt rejected{};  // TRUSTED CERTIFICATE blocks whose settings leave servers out

 private:
  struct Reading {
    int error = 0;
    int damaged_line = 0;
    int unusable_line = 0;  // of the first certificate that was passed over
  };
  enum class Block : std::uint8_t { taken, unusable, damaged };

  // With a `hash`, only certificates whose subject has it are taken.
  Reading add_file(const char* path, int folder, std::optional<std::uint64_t> hash);
  Block add_block(Str base64, std::span<unsigned char> room, std::optional<std::uint64_t> hash);
  void add_folder(Str path);

  const char* file_ = nullptr;
  const char* folders_ = nullptr;
  int unusable_line_ = 0;
};

}  // namespace podinit
