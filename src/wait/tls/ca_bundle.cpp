#include "wait/tls/ca_bundle.h"

#include <dirent.h>

#include <algorithm>
#include <cstdlib>

#include "os/file.h"
#include "os/pages.h"
#include "os/sys.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

constexpr std::size_t largest_file = 8 << 20;

// Those of Debian and Alpine, Red Hat, SUSE, and LibreSSL.
constexpr std::array usual_bundles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                   "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem",
                                   "/etc/ssl/cert.pem"};

const char* variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

const char* find_bundle() {
  if (const char* chosen = variable("SSL_CERT_FILE")) return chosen;
  for (const char* path : usual_bundles) {
    if (SYS(access, path, F_OK)) return path;
  }
  return nullptr;
}

// Returns how many of its certificates the library could not parse. The library gives up at a blank after a boundary
// line, and would trust a certificate whose first line is commented out. So it gets the other lines, trimmed.
Result<> add_file(const char* path, mbedtls_x509_crt& trusted) {
  const Pages content(largest_file);
  const Pages tidied(largest_file + 2);
  if (content.empty() || tidied.empty()) return no_memory;
  TRY_LET(text, read_file(path, content.as()));
  if (text.size() == largest_file) return Error{"read", EFBIG};
  Text pem(tidied.as());
  while (!text.empty()) {
    const Str line = trim(take_until(text, '\n'));
    if (!line.starts_with('#')) pem.format("{}\n", {line});
  }
  if (pem.view().find("-----BEGIN CERTIFICATE-----") == Str::npos) return 0;  // or the library tries DER
  const int failed =
      mbedtls_x509_crt_parse(&trusted, reinterpret_cast<const unsigned char*>(pem.c_str()), pem.size() + 1);
  return std::max(failed, 0);
}

}  // namespace

// As for OpenSSL, only the files count that are named as `openssl rehash` names them: 8 hex digits, a dot and a number.
void CaBundle::add_folder(Str path) {
  DIR* const folder = ::opendir(Path(path).c_str());
  if (folder == nullptr) return;
  while (const dirent* entry = ::readdir(folder)) {
    Str number = entry->d_name;
    const Str hash = take_until(number, '.');
    if (hash.size() != 8 || !parse_hex(hash) || !parse_unsigned(number, 999)) continue;
    add_file(FixedText<4096>("{}/{}", {path, entry->d_name}).c_str(), trusted).ignore();
  }
  ::closedir(folder);
}

ProbeResult CaBundle::load() {
  const auto say = [](const char* pattern, Args args = {}) {
    return ProbeResult::saying(Kind::explained, pattern, args);
  };
  file_ = find_bundle();
  folders_ = variable("SSL_CERT_DIR");
  if (file_ != nullptr) {
    const Result<> added = add_file(file_, trusted);
    if (!added) return say("cannot read the CA bundle {}: {e}", {file_, added.code()});
    unusable_ = added.value_or(0);
  }
  if (file_ != nullptr && trusted.version == 0) {
    return say(
        "the CA bundle {} holds no usable certificate; it has to be a PEM file, saved as ASCII or UTF-8, with a whole "
        "BEGIN CERTIFICATE block whose key is RSA or ECDSA",
        {file_});
  }
  for (Str rest = folders_ != nullptr ? folders_ : ""; !rest.empty();) add_folder(take_until(rest, ':'));
  if (trusted.version != 0) return ProbeResult::with(Kind::met, 0);
  return say(
      "there is no CA bundle in this image{}; install ca-certificates, set SSL_CERT_FILE, or add +insecure to the "
      "scheme",
      {folders_ != nullptr ? ", and SSL_CERT_DIR holds no certificate that `openssl rehash` has named" : ""});
}

void CaBundle::describe(ProbeResult& out) const {
  if (file_ != nullptr) out.add_words("{}", {file_});
  if (unusable_ != 0) out.add_words(" (of whose certificates Mbed TLS cannot parse {})", {unusable_});
  if (folders_ != nullptr) {
    out.add_words("{}{} under the name that `openssl rehash` gives", {file_ != nullptr ? ", nor in " : "", folders_});
  }
}

}  // namespace podinit
