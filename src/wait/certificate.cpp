#include "wait/certificate.h"

#include <arpa/inet.h>
#include <mbedtls/oid.h>

#include <cstdio>
#include <cstdlib>

#include "os/sys.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

// Those of Debian and Alpine, Red Hat, SUSE, and LibreSSL.
constexpr std::array usual_bundles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                   "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem",
                                   "/etc/ssl/cert.pem"};

const char* find_bundle() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE"); chosen != nullptr && *chosen != '\0') return chosen;
  for (const char* path : usual_bundles) {
    if (SYS(access, path, F_OK)) return path;
  }
  return nullptr;
}

// A certificate that the library cannot parse is left out, and the rest serve.
ProbeResult load_bundle(const char* path, mbedtls_x509_crt& roots) {
  if (path == nullptr) {
    return ProbeResult::saying(Kind::explained,
                               "there is no CA bundle in this image; install ca-certificates, set SSL_CERT_FILE, or "
                               "use https+insecure://");
  }
  if (const Result<> readable = SYS(access, path, R_OK); !readable) {
    return ProbeResult::saying(Kind::explained, "cannot read the CA bundle {}: {e}", {path, readable.code()});
  }
  mbedtls_x509_crt_parse_file(&roots, path);
  if (roots.version != 0) return ProbeResult::with(Kind::met, 0);
  return ProbeResult::saying(Kind::explained,
                             "the CA bundle {} holds no certificate; it has to be a PEM file, saved as ASCII or UTF-8",
                             {path});
}

// The library goes through the chain from its top.
struct Findings {
  const mbedtls_x509_crt* untrusted = nullptr;
  const mbedtls_x509_crt* expired = nullptr;
  const mbedtls_x509_crt* early = nullptr;
};

// NOLINTNEXTLINE(readability-non-const-parameter): the library's signature
int note_faults(void* findings, mbedtls_x509_crt* certificate, int /*depth*/, std::uint32_t* faults) {
  Findings& found = *static_cast<Findings*>(findings);
  if ((*faults & MBEDTLS_X509_BADCERT_NOT_TRUSTED) != 0) found.untrusted = certificate;
  if ((*faults & MBEDTLS_X509_BADCERT_EXPIRED) != 0) found.expired = certificate;
  if ((*faults & MBEDTLS_X509_BADCERT_FUTURE) != 0) found.early = certificate;
  return 0;
}

Str text_of(const mbedtls_x509_buf& buffer) { return {reinterpret_cast<const char*>(buffer.p), buffer.len}; }

// The common name or, where there is none, the last part.
Str short_name(const mbedtls_x509_name& name) {
  const mbedtls_x509_name* part = &name;
  while (part->next != nullptr && text_of(part->oid) != MBEDTLS_OID_AT_CN) part = part->next;
  return first(text_of(part->val), 64);
}

void add_names(Text& out, const mbedtls_x509_crt& certificate) {
  for (const mbedtls_x509_sequence* name = &certificate.subject_alt_names; name != nullptr; name = name->next) {
    const int kind = name->buf.tag & MBEDTLS_ASN1_TAG_VALUE_MASK;
    std::array<char, INET6_ADDRSTRLEN> address{};
    if (kind == MBEDTLS_X509_SAN_IP_ADDRESS && (name->buf.len == 4 || name->buf.len == 16)) {
      ::inet_ntop(name->buf.len == 4 ? AF_INET : AF_INET6, name->buf.p, address.data(), address.size());
    }
    const Str text = kind == MBEDTLS_X509_SAN_DNS_NAME ? text_of(name->buf) : address.data();
    if (!text.empty()) out.format("{}{}", {out.empty() ? "" : ", ", text});
  }
  if (out.empty()) out.add(short_name(certificate.subject));
}

class Faults {
 public:
  explicit Faults(const mbedtls_x509_crt& leaf) : leaf_(leaf) {}

  void add(const mbedtls_x509_crt& certificate, const char* pattern, Args args = {}) {
    if (!result.is_met()) result.add_words("; ");
    result.kind = Kind::explained;
    result.add_words(&certificate == &leaf_ ? "the certificate " : "the CA certificate '{}' ",
                     {short_name(certificate.subject)});
    result.add_words(pattern, args);
  }

  void add_dated(const mbedtls_x509_crt& certificate, const char* pattern, const mbedtls_x509_time& time) {
    std::array<char, 64> date{};
    static_cast<void>(std::snprintf(date.data(), date.size(), "%04d-%02d-%02d %02d:%02d UTC", time.year, time.mon,
                                    time.day, time.hour, time.min));
    add(certificate, pattern, {date.data()});
  }

  ProbeResult result = ProbeResult::with(Kind::met, 0);

 private:
  const mbedtls_x509_crt& leaf_;
};

}  // namespace

ProbeResult check_certificate(const mbedtls_x509_crt& chain, const char* host) {
  const char* bundle = find_bundle();
  mbedtls_x509_crt roots;
  mbedtls_x509_crt_init(&roots);
  if (const ProbeResult loaded = load_bundle(bundle, roots); !loaded.is_met()) return loaded;

  Findings found;
  std::uint32_t flags = 0;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): it only reads the chain
  auto* checked = const_cast<mbedtls_x509_crt*>(&chain);
  const int verdict = mbedtls_x509_crt_verify(checked, &roots, nullptr, host, &flags, note_faults, &found);
  Faults faults(chain);
  if (found.expired != nullptr) faults.add_dated(*found.expired, "expired on {}", found.expired->valid_to);
  if (found.early != nullptr) faults.add_dated(*found.early, "is not valid before {}", found.early->valid_from);
  if (verdict == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED && (flags & MBEDTLS_X509_BADCERT_CN_MISMATCH) != 0) {
    FixedText<100> names;
    add_names(names, chain);
    faults.add(chain, "is for another name: {}{}, not {}", {names.view(), names.overflowed() ? "..." : "", host});
  }
  if (found.untrusted != nullptr) {
    faults.add(*found.untrusted, "has an unknown issuer: '{}' is not in {}",
               {short_name(found.untrusted->issuer), bundle});
  }
  if (mbedtls_x509_crt_check_extended_key_usage(&chain, MBEDTLS_OID_SERVER_AUTH,
                                                MBEDTLS_OID_SIZE(MBEDTLS_OID_SERVER_AUTH)) != 0) {
    faults.add(chain, "is not meant for a server");
  }
  if (verdict != 0 && faults.result.is_met()) faults.add(chain, "rests on a weak key or hash, or too long a chain");
  mbedtls_x509_crt_free(&roots);
  return faults.result;
}

}  // namespace podinit
