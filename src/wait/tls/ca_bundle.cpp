#include "wait/tls/ca_bundle.h"

#include <dirent.h>
#include <mbedtls/base64.h>
#include <mbedtls/oid.h>
#include <mbedtls/sha1.h>

#include <cstdlib>
#include <cstring>

#include "os/file.h"
#include "os/pages.h"
#include "os/sys.h"

namespace podinit {
namespace {

using Kind = ProbeResult::Kind;

constexpr std::size_t largest_file = 8 << 20;
constexpr std::size_t largest_block = 128 << 10;
constexpr int sequence_tag = MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SEQUENCE;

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

bool is_boundary(Str line, Str start) {
  if (!take_prefix(line, start)) return false;
  if (!take_prefix(line, "TRUSTED ")) take_prefix(line, "X509 ");
  return trim(line) == "CERTIFICATE-----";
}

// Takes the lines that follow a BEGIN line. False unless they lead to an END line with no gap.
bool take_block(Str& text, int& line_number, Text& base64) {
  while (!text.empty()) {
    const Str line = take_until(text, '\n');
    ++line_number;
    if (is_boundary(line, "-----END ")) return !base64.overflowed();
    if (trim(line).empty() && !base64.empty()) return false;
    base64.add(trim(line));
  }
  return false;
}

// Takes the DER element at the front if it has this tag, and gives its content.
std::optional<Str> take_element(Str& der, int tag) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads it
  auto* start = reinterpret_cast<unsigned char*>(const_cast<char*>(der.data()));
  mbedtls_x509_buf content{tag, 0, start};
  if (mbedtls_asn1_get_tag(&content.p, start + der.size(), &content.len, tag) != 0) return std::nullopt;
  der.remove_prefix(static_cast<std::size_t>(content.p - start) + content.len);
  return text_of(content);
}

bool covers_servers(Str uses) {
  while (const auto use = take_element(uses, MBEDTLS_ASN1_OID)) {
    if (*use == Str(MBEDTLS_OID_SERVER_AUTH)) return true;
    if (*use == Str(MBEDTLS_OID_ANY_EXTENDED_KEY_USAGE, MBEDTLS_OID_SIZE(MBEDTLS_OID_ANY_EXTENDED_KEY_USAGE))) {
      return true;
    }
  }
  return false;
}

// OpenSSL's settings follow the certificate: the uses that it is trusted for, then those that it is rejected for.
bool allows_servers(Str after_certificate) {
  if (after_certificate.empty()) return true;
  auto settings = take_element(after_certificate, sequence_tag);
  if (!settings) return false;
  const auto trusted = take_element(*settings, sequence_tag);
  const auto rejected = take_element(*settings, MBEDTLS_ASN1_CONTEXT_SPECIFIC | MBEDTLS_ASN1_CONSTRUCTED);
  return (!trusted || covers_servers(*trusted)) && !(rejected && covers_servers(*rejected));
}

// The name that `openssl rehash` gives a file: from the SHA-1 of the subject's parts, each as UTF-8 in lower case with
// single blanks. It comes out wrong, and the CA is not found, for a part in UTF-16 or of more than 127 bytes.
std::uint64_t subject_hash(const mbedtls_x509_crt& certificate) {
  FixedText<1024> der;
  const auto open = [&](int tag, std::size_t size) {
    der.add(static_cast<char>(tag));
    der.add(static_cast<char>(size));
  };
  for (const mbedtls_x509_name* part = &certificate.subject; part != nullptr; part = part->next) {
    FixedText<128> value;
    for (Str rest = trim(text_of(part->val)); !rest.empty();) {
      for (const char c : take_word(rest)) value.add(to_lower(c));
      if (!rest.empty()) value.add(' ');
    }
    open(MBEDTLS_ASN1_CONSTRUCTED | MBEDTLS_ASN1_SET, part->oid.len + value.size() + 6);
    open(sequence_tag, part->oid.len + value.size() + 4);
    open(MBEDTLS_ASN1_OID, part->oid.len);
    der.add(text_of(part->oid));
    open(MBEDTLS_ASN1_UTF8_STRING, value.size());
    der.add(value.view());
  }
  std::array<unsigned char, 20> digest{};
  mbedtls_sha1(reinterpret_cast<const unsigned char*>(der.c_str()), der.size(), digest.data());
  std::uint64_t hash = 0;
  for (std::size_t i = 4; i-- > 0;) hash = hash << 8U | digest[i];
  return hash;
}

bool has_subject_hash(std::span<const unsigned char> der, std::uint64_t hash) {
  mbedtls_x509_crt certificate{};
  const bool has =
      mbedtls_x509_crt_parse_der(&certificate, der.data(), der.size()) == 0 && subject_hash(certificate) == hash;
  mbedtls_x509_crt_free(&certificate);
  return has;
}

}  // namespace

CaBundle::Block CaBundle::add_block(Str base64, std::span<unsigned char> room, std::optional<std::uint64_t> hash) {
  mbedtls_x509_buf der{0, 0, room.data()};
  if (mbedtls_base64_decode(der.p, room.size(), &der.len, reinterpret_cast<const unsigned char*>(base64.data()),
                            base64.size()) != 0) {
    return Block::damaged;
  }
  Str rest = text_of(der);
  if (!take_element(rest, sequence_tag)) return Block::damaged;
  const auto certificate = room.first(der.len - rest.size());
  if (hash && !has_subject_hash(certificate, *hash)) return Block::unusable;
  mbedtls_x509_crt& list = allows_servers(rest) ? trusted : rejected;
  return mbedtls_x509_crt_parse_der(&list, certificate.data(), certificate.size()) == 0 ? Block::taken
                                                                                        : Block::unusable;
}

CaBundle::Reading CaBundle::add_file(const char* path, int folder, std::optional<std::uint64_t> hash) {
  const Pages content(largest_file);
  const Pages encoded(largest_block);
  const Pages decoded(largest_block);
  if (content.empty() || encoded.empty() || decoded.empty()) return {.error = ENOMEM};
  const Result<Str> read = read_file(path, content.as(), folder);
  if (!read) return {.error = read.code()};
  Str text = read.value_or({});
  if (text.size() == largest_file) return {.error = EFBIG};

  Reading reading;
  take_prefix(text, byte_order_mark);
  for (int line_number = 1; !text.empty(); ++line_number) {
    const Str line = take_until(text, '\n');
    const int begins_at = line_number;
    Block block = Block::taken;
    if (is_boundary(line, "-----BEGIN ")) {
      Text base64(encoded.as());
      block = take_block(text, line_number, base64) ? add_block(base64.view(), decoded.as<unsigned char>(), hash)
                                                    : Block::damaged;
      take_prefix(text, byte_order_mark);  // of a file that was appended
    } else if (line.find("-----BEGIN CERTIFICATE") != Str::npos && !line.starts_with('#')) {
      block = Block::unusable;
    }
    if (block == Block::damaged) return {.damaged_line = begins_at};
    if (block == Block::unusable && reading.unusable_line == 0) reading.unusable_line = begins_at;
  }
  return reading;
}

// The certificates with one hash are in HASH.0, HASH.1 and so on. Other files do not count.
void CaBundle::add_folder(Str path) {
  const Fd folder = open_file(Path(path).c_str(), O_RDONLY | O_DIRECTORY).value_or({});
  std::array<char, 2048> entries;
  while (const int size = SYS_RAW(getdents64, folder.get(), entries.data(), entries.size()).value_or(0)) {
    for (int at = 0; at < size;) {
      const char* entry = entries.data() + at;
      std::uint16_t length = 0;
      std::memcpy(&length, entry + offsetof(dirent, d_reclen), sizeof length);
      at += length;
      const Str name = entry + offsetof(dirent, d_name);
      const auto hash = skip(name, 8) == ".0" ? parse_hex(first(name, 8)) : std::nullopt;
      for (int n = 0; hash; ++n) {
        if (add_file(FixedText<32>("{}.{}", {first(name, 8), n}).c_str(), folder.get(), hash).error != 0) break;
      }
    }
  }
}

ProbeResult CaBundle::load() {
  const auto say = [](const char* pattern, Args args = {}) {
    return ProbeResult::saying(Kind::explained, pattern, args);
  };
  const auto is_empty = [&] { return trusted.version == 0 && rejected.version == 0; };
  file_ = find_bundle();
  folders_ = variable("SSL_CERT_DIR");
  if (file_ != nullptr) {
    const Reading reading = add_file(file_, AT_FDCWD, std::nullopt);
    unusable_line_ = reading.unusable_line;
    if (reading.error != 0) return say("cannot read the CA bundle {}: {e}", {file_, reading.error});
    if (reading.damaged_line != 0) {
      return say("the CA bundle {} is damaged: the certificate at line {} is cut short or is not PEM",
                 {file_, reading.damaged_line});
    }
    if (is_empty() && unusable_line_ == 0) {
      return say("the CA bundle {} holds no certificate; it has to be a PEM file, saved as ASCII or UTF-8", {file_});
    }
  }
  for (Str rest = folders_ != nullptr ? folders_ : ""; !rest.empty();) add_folder(take_until(rest, ':'));
  if (file_ != nullptr || !is_empty()) return ProbeResult::with(Kind::met, 0);
  return say(
      "there is no CA bundle in this image{}; install ca-certificates, set SSL_CERT_FILE, or add +insecure to the "
      "scheme",
      {folders_ != nullptr ? ", and SSL_CERT_DIR holds no certificate that `openssl rehash` has named" : ""});
}

void CaBundle::unload() {
  mbedtls_x509_crt_free(&trusted);
  mbedtls_x509_crt_free(&rejected);
}

void CaBundle::describe(ProbeResult& out) const {
  if (file_ != nullptr) out.add_words("{}", {file_});
  if (unusable_line_ != 0) {
    out.add_words(
        " (whose certificate at line {} is indented, lacks line feeds, or is of a kind that Mbed TLS cannot parse)",
        {unusable_line_});
  }
  if (folders_ != nullptr) {
    out.add_words("{}{} under the name that `openssl rehash` gives", {file_ != nullptr ? ", nor in " : "", folders_});
  }
}

}  // namespace podinit
