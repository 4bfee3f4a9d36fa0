#include "wait/tls/certificate.h"

#include <arpa/inet.h>
#include <mbedtls/oid.h>

#include <cstdio>
#include <utility>

namespace podinit {
namespace {

using Certificate = mbedtls_x509_crt;
using Chain = CertificateCheck::Chain;

constexpr std::uint32_t untrusted = MBEDTLS_X509_BADCERT_NOT_TRUSTED;
constexpr std::uint32_t wrong_name = MBEDTLS_X509_BADCERT_CN_MISMATCH;
constexpr std::uint32_t wrong_use = MBEDTLS_X509_BADCERT_EXT_KEY_USAGE;
constexpr std::uint32_t rejected = MBEDTLS_X509_BADCERT_REVOKED;
constexpr std::uint32_t constrained = MBEDTLS_X509_BADCERT_OTHER;

bool same(const mbedtls_x509_buf& a, const mbedtls_x509_buf& b) { return text_of(a) == text_of(b); }

// Names.

// The bytes of an address; none for a name.
Str address_bytes(const char* host, in6_addr& room) {
  const bool is_v6 = contains(host, ':');
  if (::inet_pton(is_v6 ? AF_INET6 : AF_INET, host, &room) != 1) return {};
  return {reinterpret_cast<const char*>(&room), is_v6 ? sizeof(in6_addr) : sizeof(in_addr)};
}

// A wildcard stands for the whole first label of a name, and needs two more after it.
bool matches(Str pattern, Str host, bool is_address) {
  if (pattern.ends_with('.')) pattern.remove_suffix(1);
  if (!is_address && take_prefix(pattern, "*.")) {
    if (!contains(pattern, '.')) return false;
    take_until(host, '.');
  }
  return equal_any_case(pattern, host);
}

// The library checks an address only if it is also sent as SNI, and would take a DNS name, a URI or *.com for a match.
bool is_for(const Certificate& certificate, const char* host) {
  in6_addr room{};
  const Str address = address_bytes(host, room);
  bool lists_hosts = false;
  for (const mbedtls_x509_sequence* name = &certificate.subject_alt_names; name != nullptr; name = name->next) {
    const int kind = name->buf.tag & MBEDTLS_ASN1_TAG_VALUE_MASK;
    if (kind == MBEDTLS_X509_SAN_DNS_NAME && address.empty() && matches(text_of(name->buf), host, false)) return true;
    if (kind == MBEDTLS_X509_SAN_IP_ADDRESS && !address.empty() && text_of(name->buf) == address) return true;
    lists_hosts |= kind == MBEDTLS_X509_SAN_DNS_NAME || kind == MBEDTLS_X509_SAN_IP_ADDRESS;
  }
  Str last_common_name;
  for (const mbedtls_x509_name* part = &certificate.subject; part != nullptr; part = part->next) {
    if (text_of(part->oid) == MBEDTLS_OID_AT_CN) last_common_name = text_of(part->val);
  }
  return !lists_hosts && !last_common_name.empty() && matches(last_common_name, host, !address.empty());
}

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

// Issuers.

// A certificate may say which key of its issuer signed it, and which certificate holds that key.
bool identifiers_agree(const Certificate& issuer, const Certificate& child) {
  const auto agree = [](const mbedtls_x509_buf& a, const mbedtls_x509_buf& b) {
    return a.len == 0 || b.len == 0 || same(a, b);
  };
  return agree(child.authority_key_id.keyIdentifier, issuer.subject_key_id) &&
         agree(child.authority_key_id.authorityCertSerialNumber, issuer.serial);
}

bool is_named_by(const Certificate& issuer, const Certificate& child) {
  return same(issuer.subject_raw, child.issuer_raw);
}
bool may_have_issued(const Certificate& issuer, const Certificate& child) {
  return is_named_by(issuer, child) && identifiers_agree(issuer, child);
}
bool is_current_issuer(const Certificate& issuer, const Certificate& child) {
  return may_have_issued(issuer, child) && mbedtls_x509_time_is_past(&issuer.valid_to) == 0 &&
         mbedtls_x509_time_is_future(&issuer.valid_from) == 0;
}
bool is_identical(const Certificate& a, const Certificate& b) { return same(a.raw, b.raw); }
bool has_same_key(const Certificate& a, const Certificate& b) { return same(a.pk_raw, b.pk_raw); }

const Certificate* find(const Certificate& list, bool (*relation)(const Certificate&, const Certificate&),
                        const Certificate& to) {
  for (const Certificate* each = &list; each != nullptr && each->version != 0; each = each->next) {
    if (relation(*each, to)) return each;
  }
  return nullptr;
}

// Copies the server's certificate, then its issuer, and so on. Those that play no part are left out.
void copy_in_order(const Certificate& sent, Certificate& copy) {
  for (const Certificate* next = &sent; next != nullptr && find(copy, is_identical, *next) == nullptr;) {
    if (mbedtls_x509_crt_parse_der(&copy, next->raw.p, next->raw.len) != 0) return;
    const Certificate* current = find(sent, is_current_issuer, *next);
    next = current != nullptr ? current : find(sent, may_have_issued, *next);
  }
}

// The library goes through a chain from its top.
// NOLINTNEXTLINE(readability-non-const-parameter): the library's signature
int note_link(void* chain, Certificate* certificate, int depth, std::uint32_t* flags) {
  Chain& noted = *static_cast<Chain*>(chain);
  const auto place = static_cast<std::size_t>(depth);
  noted.links[place] = {certificate, *flags};
  if (noted.size <= place) noted.size = place + 1;
  return 0;
}

std::uint32_t all_flags(const Chain& chain) {
  std::uint32_t flags = 0;
  for (const Chain::Link& link : std::span(chain.links).first(chain.size)) flags |= link.flags;
  return flags;
}

// Uses.

// The library looks at no CA's uses, and lets anyExtendedKeyUsage do.
bool is_for_servers(const Certificate& certificate, bool is_leaf) {
  if (is_leaf && mbedtls_x509_crt_has_ext_type(&certificate, MBEDTLS_X509_EXT_NS_CERT_TYPE) != 0 &&
      (certificate.MBEDTLS_PRIVATE(ns_cert_type) & MBEDTLS_X509_NS_CERT_TYPE_SSL_SERVER) == 0) {
    return false;
  }
  for (const mbedtls_x509_sequence* use = &certificate.ext_key_usage; use != nullptr; use = use->next) {
    if (text_of(use->buf) == MBEDTLS_OID_SERVER_AUTH) return true;
  }
  return certificate.ext_key_usage.buf.p == nullptr;
}

// The library cannot enforce them. It refuses to parse critical ones, and would pass over the others.
bool has_name_constraints(const Certificate& certificate) {
  return text_of(certificate.v3_ext).find("\x06\x03" MBEDTLS_OID_NAME_CONSTRAINTS) != Str::npos;
}

}  // namespace

bool is_ip_address(const char* host) {
  in6_addr room{};
  return !address_bytes(host, room).empty();
}

void CertificateCheck::require(mbedtls_ssl_config& config, const char* host) {
  host_.add(host);
  mbedtls_ssl_conf_authmode(&config, MBEDTLS_SSL_VERIFY_REQUIRED);
  mbedtls_ssl_conf_ca_chain(&config, &bundle.trusted, nullptr);
  mbedtls_ssl_conf_verify(&config, on_certificate, this);
}

// Only the last call, for the server's own certificate, shows all that was sent. So that one returns every flag.
int CertificateCheck::on_certificate(void* check, Certificate* certificate, int depth, std::uint32_t* flags) {
  CertificateCheck& self = *static_cast<CertificateCheck*>(check);
  note_link(&self.chain_, certificate, depth, flags);
  *flags = depth == 0 ? self.judge(*certificate) : 0;
  return 0;
}

std::uint32_t CertificateCheck::judge(const Certificate& sent) {
  // The library drops a certificate whose signature is of a kind that it does not know.
  if (sent.version == 0) return untrusted;
  // It also looks for an issuer only further down the list, and by name alone. So it gets the list again, in order.
  Certificate ordered{};
  if ((all_flags(chain_) & ~wrong_name) != 0 && sent.next != nullptr && sent.next->next != nullptr) {
    copy_in_order(sent, ordered);
    Chain second{};
    std::uint32_t unused = 0;
    const int verdict =
        mbedtls_x509_crt_verify(&ordered, &bundle.trusted, nullptr, nullptr, &unused, note_link, &second);
    if (ordered.version != 0 && (verdict == 0 || verdict == MBEDTLS_ERR_X509_CERT_VERIFY_FAILED)) chain_ = second;
  }
  apply_curls_rules();
  for (const Chain::Link& link : std::span(chain_.links).first(chain_.size)) describe(link, sent);
  mbedtls_x509_crt_free(&ordered);
  return all_flags(std::exchange(chain_, {}));
}

void CertificateCheck::apply_curls_rules() {
  Chain::Link& leaf = chain_.links[0];
  Chain::Link& top = chain_.links[chain_.size - 1];
  leaf.flags = is_for(*leaf.certificate, host_.c_str()) ? leaf.flags & ~wrong_name : leaf.flags | wrong_name;
  // A server's own certificate in the bundle needs no issuer there.
  if (find(bundle.trusted, is_identical, *leaf.certificate) != nullptr &&
      find(bundle.trusted, may_have_issued, *top.certificate) == nullptr &&
      find(bundle.rejected, is_named_by, *top.certificate) == nullptr) {
    top.flags &= ~untrusted;
  }
  for (std::size_t i = 0; i < chain_.size; ++i) {
    const Certificate& certificate = *chain_.links[i].certificate;
    std::uint32_t& flags = chain_.links[i].flags;
    if (!is_for_servers(certificate, i == 0)) flags |= wrong_use;
    if (find(bundle.rejected, has_same_key, certificate) != nullptr) flags |= rejected;
    if (i > 0 && has_name_constraints(certificate)) flags |= constrained;
    if (i + 1 == chain_.size) break;
    const Certificate& issuer = *chain_.links[i + 1].certificate;
    // A self-signed certificate ends a chain. One of version 1, which cannot say that it is a CA, must be a root.
    if (may_have_issued(certificate, certificate)) flags |= untrusted;
    if (issuer.version < 3 && !is_named_by(issuer, issuer)) flags |= untrusted;
    if (!identifiers_agree(issuer, certificate) && find(bundle.trusted, may_have_issued, certificate) == nullptr) {
      flags |= untrusted;
    }
  }
}

void CertificateCheck::describe(const Chain::Link& link, const Certificate& sent) {
  const Certificate& certificate = *link.certificate;
  std::uint32_t unnamed = link.flags;
  const auto say = [&](std::uint32_t flags, const char* pattern, Args args = {}) {
    if ((unnamed & flags) == 0) return false;
    unnamed &= ~flags;
    if (!faults.is_met()) faults.add_words("; ");
    faults.kind = ProbeResult::Kind::explained;
    faults.add_words(&link == chain_.links.data() ? "the certificate " : "the CA certificate '{}' ",
                     {short_name(certificate.subject)});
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
  say(wrong_name, "is for another name: {}{}, not {}", {names.view(), names.overflowed() ? "..." : "", host_.view()});
  say(wrong_use, "is not meant for a server");
  say(constrained, "has name constraints, which Mbed TLS cannot check");
  say(rejected, "is marked in the CA bundle as not trusted for servers");
  if ((link.flags & rejected) != 0) unnamed &= ~untrusted;

  const Str issuer = short_name(certificate.issuer);
  if (find(bundle.rejected, is_named_by, certificate) != nullptr) {
    say(untrusted, "is issued by '{}', which is marked in the CA bundle as not trusted for servers", {issuer});
  }
  if (find(bundle.trusted, is_named_by, certificate) != nullptr ||
      (!is_named_by(certificate, certificate) && find(sent, is_named_by, certificate) != nullptr)) {
    say(untrusted, "does not match its issuer: the '{}' at hand has another key or serial number, or may not issue it",
        {issuer});
  }
  if (say(untrusted, "has an unknown issuer: '{}' is not in ", {issuer})) bundle.describe(faults);
  say(unnamed, "rests on a weak key or hash");
}

}  // namespace podinit
