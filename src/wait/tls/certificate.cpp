#include "wait/tls/certificate.h"

#include <arpa/inet.h>
#include <mbedtls/oid.h>

#include <cstdio>

namespace podinit {
namespace {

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

bool has_namesake_of_issuer(const mbedtls_x509_crt& list, const mbedtls_x509_crt& certificate) {
  for (const mbedtls_x509_crt* each = &list; each != nullptr; each = each->next) {
    if (text_of(each->subject_raw) == text_of(certificate.issuer_raw)) return true;
  }
  return false;
}

}  // namespace

void CertificateCheck::require(mbedtls_ssl_config& config) {
  mbedtls_ssl_conf_authmode(&config, MBEDTLS_SSL_VERIFY_REQUIRED);
  mbedtls_ssl_conf_ca_chain(&config, &bundle.trusted, nullptr);
  mbedtls_ssl_conf_verify(&config, on_certificate, this);
}

// A certificate whose signature is of a kind that the library lacks arrives empty.
// NOLINTNEXTLINE(readability-non-const-parameter): the library's signature
int CertificateCheck::on_certificate(void* check, mbedtls_x509_crt* certificate, int depth, std::uint32_t* flags) {
  if (certificate->version != 0) static_cast<CertificateCheck*>(check)->describe(*certificate, depth == 0, *flags);
  return 0;
}

void CertificateCheck::describe(const mbedtls_x509_crt& certificate, bool is_leaf, std::uint32_t flags) {
  const auto say = [&](std::uint32_t named, const char* pattern, Args args = {}) {
    if ((flags & named) == 0) return false;
    flags &= ~named;
    if (!faults.is_met()) faults.add_words("; ");
    faults.kind = ProbeResult::Kind::explained;
    faults.add_words(is_leaf ? "the certificate " : "the CA certificate '{}' ", {short_name(certificate.subject)});
    faults.add_words(pattern, args);
    return true;
  };
  const auto say_dated = [&](std::uint32_t flag, const char* pattern, const mbedtls_x509_time& time) {
    std::array<char, 64> date{};
    static_cast<void>(std::snprintf(date.data(), date.size(), "%04d-%02d-%02d %02d:%02d UTC", time.year, time.mon,
                                    time.day, time.hour, time.min));
    say(flag, pattern, {date.data()});
  };
  say_dated(MBEDTLS_X509_BADCERT_EXPIRED, "expired on {}", certificate.valid_to);
  say_dated(MBEDTLS_X509_BADCERT_FUTURE, "is not valid before {}", certificate.valid_from);
  FixedText<100> names;
  add_names(names, certificate);
  say(MBEDTLS_X509_BADCERT_CN_MISMATCH, "is for another name: {}{}, not {}",
      {names.view(), names.overflowed() ? "..." : "", host.view()});

  constexpr std::uint32_t untrusted = MBEDTLS_X509_BADCERT_NOT_TRUSTED;
  const Str issuer = short_name(certificate.issuer);
  const bool was_sent = certificate.next != nullptr && has_namesake_of_issuer(*certificate.next, certificate);
  if (was_sent || has_namesake_of_issuer(bundle.trusted, certificate)) {
    say(untrusted, "does not match its issuer: the '{}' at hand has another key, or may not issue it", {issuer});
  }
  if (say(untrusted, "has an unknown issuer: '{}' is not in ", {issuer})) bundle.describe(faults);
  say(flags, "rests on a weak key or hash");
}

}  // namespace podinit
