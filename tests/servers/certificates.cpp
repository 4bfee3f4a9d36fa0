// What podinit-tls makes of certificates under TLS 1.2 and 1.3. curl gets the same, to show where Mbed TLS differs.
#include "process/servers.h"

using namespace support;

namespace {

struct Serving {
  std::string chain = "good middle";  // as the server sends it
  std::string host = "localhost";
  std::string bundle = "cat ca.crt";  // shell code that prints it
  std::string variables = "SSL_CERT_FILE=bundle";
};

void make_all_certificates() { must("bash $TEST_SOURCE/tests/servers/make-certificates all"); }

// What the clients say, each followed by its status, for one version of TLS.
struct Verdicts {
  std::string curl;
  std::string podinit;
  std::string insecure;
};

std::vector<Verdicts> ask(const Serving& served) {
  write_file("hosts", "127.0.0.1 localhost shop.test shop.test. api.shop.test api.shop.test. a.b.shop.test\n");
  must("{ " + served.bundle + "; } >bundle; set -- " + served.chain +
       "; { cat $1.key; for name; do cat $name.crt; done; } >served");
  const auto listening = [](const std::string& port, const std::string& version) {
    return "listen 127.0.0.1:" + port + " ssl; listen [::1]:" + port + " ssl; ssl_protocols " + version +
           "; ssl_ciphers DEFAULT:@SECLEVEL=0; ssl_certificate served; ssl_certificate_key served; return 200;";
  };
  const std::string script =
      "export " + served.variables + "; for port in 12 13; do place=" + shell_quote(served.host) + R"(:$port/
    { curl -qsS --noproxy '*' "https://$place"; echo $?; } >curl$port 2>&1
    { podinit-tls --probe "https://$place"; echo $?; } >podinit$port 2>&1
    { podinit-tls --probe "https+insecure://$place"; echo $?; } >insecure$port 2>&1
  done)";
  output_of(sh(script), "unset CURL_CA_BUNDLE SSL_CERT_FILE SSL_CERT_DIR; mount --bind hosts /etc/hosts\n" +
                            nginx(listening("12", "TLSv1.2") + " } server { " + listening("13", "TLSv1.3")));
  std::vector<Verdicts> verdicts;
  for (const std::string port : {"12", "13"}) {
    verdicts.push_back({read_file("curl" + port), read_file("podinit" + port), read_file("insecure" + port)});
  }
  return verdicts;
}

enum class Curl : bool { refuses, accepts };
enum class Insecure : bool { fails, passes };

// With no `reason`, podinit is to accept.
void check(const Serving& served, Curl curl, const std::string& reason, Insecure insecure = Insecure::passes) {
  const std::string label =
      served.chain + " as " + served.host + ", with " + served.variables + " and " + served.bundle;
  const auto is_refusal = [&](const std::string& said) { return has(said, reason) && said.ends_with("\n1\n"); };
  for (const Verdicts& said : ask(served)) {
    // 60 is for the certificate, and 77 for the bundle.
    const bool curl_refused = said.curl.ends_with("\n60\n") || said.curl.ends_with("\n77\n");
    CHECK_MESSAGE((curl == Curl::accepts ? said.curl == "0\n" : curl_refused), label, ": curl: ", said.curl);
    CHECK_MESSAGE((reason.empty() ? said.podinit == "0\n" : is_refusal(said.podinit)), label, ": ", said.podinit);
    CHECK_MESSAGE((insecure == Insecure::passes ? said.insecure == "0\n" : is_refusal(said.insecure)), label,
                  ": insecure: ", said.insecure);
  }
}

void both_accept(const Serving& served) { check(served, Curl::accepts, ""); }
void both_refuse(const Serving& served, const std::string& reason) { check(served, Curl::refuses, reason); }
void only_curl_accepts(const Serving& served, const std::string& reason, Insecure insecure = Insecure::passes) {
  check(served, Curl::accepts, reason, insecure);
}
void only_podinit_accepts(const Serving& served) { check(served, Curl::refuses, ""); }

}  // namespace

TEST_SUITE_BEGIN("certificates");

TEST_CASE("each fault of a certificate has words of its own, and https+insecure passes it") {
  make_all_certificates();
  both_refuse({"expired"}, "the certificate expired on 2021-03-04 05:06 UTC\n");
  both_refuse({"early"}, "the certificate is not valid before 2098-02-03 04:05 UTC\n");
  both_refuse({"behind-expired old-middle"}, "the CA certificate 'Test old-middle' expired on 2021-03-04");
  both_refuse({"other"}, "the certificate is for another name: other.test, 10.0.0.1, not localhost\n");
  both_refuse({"unknown"}, "the certificate has an unknown issuer: 'Test stranger' is not in bundle\n");
  both_refuse({"own"}, "unknown issuer: 'Test own'");
  both_refuse({"forged"}, "does not match its issuer: the 'Test ca' at hand");
  both_refuse({"weak"}, "weak key or hash");
  both_refuse({"short"}, "weak key or hash");
  both_refuse({"expired", "shop.test"}, "05:06 UTC; the certificate is for another name");
}

TEST_CASE("a certificate must be meant for servers, and its issuer must be a CA") {
  make_all_certificates();
  both_accept({"both-uses"});
  both_refuse({"client"}, "the certificate is not meant for a server");
  both_refuse({"below-leaf good middle"}, "does not match its issuer");
}

TEST_CASE("intermediates serve in their order, and among others") {
  make_all_certificates();
  for (const char* chain : {"below2 step2 step1", "below2 stranger step2 other step1 ca", "good middle ca",
                            "below8 step8 step7 step6 step5 step4 step3 step2 step1", "large"}) {
    both_accept({chain});
  }
  only_curl_accepts({"below2 step1 step2"}, "'Test step2' has an unknown issuer: 'Test step1'");
}

TEST_CASE("a bad chain is refused") {
  make_all_certificates();
  both_refuse({"good"}, "unknown issuer: 'Test middle'");
  both_refuse({"below3 step3 step1"}, "'Test step3' has an unknown issuer: 'Test step2'");
  both_refuse({"below2 step2 step1-expired"}, "'Test step1' expired");
  both_refuse({"below2 step2 step1-rekeyed"}, "'Test step2' does not match its issuer");
  both_refuse({"below2 step2 step1-last"}, "'Test step2' does not match its issuer");
  both_refuse({"below2 step2 step1-alone"}, "'Test step1' has an unknown issuer");
  both_refuse({"unknown good middle stranger"}, "unknown issuer: 'Test stranger'");
  both_refuse({"forged middle impostor"}, "'Test ca' does not match its issuer");
}

TEST_CASE(
    "a root may be cross-signed or renewed, and the bundle may hold an intermediate or a self-signed certificate") {
  make_all_certificates();
  both_accept({.chain = "good middle ca-by-old-root", .bundle = "cat old-root.crt ca.crt"});
  both_refuse({.chain = "good middle ca-by-old-root", .bundle = "cat old-root.crt"}, "'Test old-root' expired");
  both_accept({.chain = "good middle ca-by-stranger", .bundle = "cat stranger.crt"});
  both_refuse({.bundle = "cat ca-expired.crt"}, "'Test ca' expired");
  both_accept({.bundle = "cat ca-expired.crt ca.crt"});
  both_accept({.bundle = "cat impostor.crt ca-renewed.crt"});
  both_accept({.bundle = "cat middle.crt"});
  both_accept({.chain = "own", .bundle = "cat own.crt"});
  both_refuse({.chain = "own-expired", .bundle = "cat own-expired.crt"}, "expired");
  both_refuse({.chain = "own", .host = "shop.test", .bundle = "cat own.crt"}, "another name");
  only_curl_accepts({.bundle = "cat good.crt"}, "unknown issuer: 'Test ca'");
}

TEST_CASE("a name matches a DNS name, an address an IP address, and either a common name where there are none") {
  make_all_certificates();
  for (const Serving& served : std::vector<Serving>{{"good middle", "127.0.0.1"},
                                                    {"v6", "[::1]"},
                                                    {"good middle", "api.shop.test"},
                                                    {"good middle", "api.shop.test."},
                                                    {"cn"},
                                                    {"cn-address", "127.0.0.1"},
                                                    {"cn-wildcard", "api.shop.test"},
                                                    {"cn-twice", "api.shop.test"}}) {
    both_accept(served);
  }
  for (const Serving& served : std::vector<Serving>{{"other", "127.0.0.1"},
                                                    {"good middle", "[::1]"},
                                                    {"good middle", "shop.test"},
                                                    {"good middle", "a.b.shop.test"},
                                                    {"wide", "api.shop.test"},
                                                    {"cn", "127.0.0.1"},
                                                    {"cn-and-address"}}) {
    both_refuse(served, "the certificate is for another name");
  }
  for (const Serving& served : std::vector<Serving>{{"dotted", "api.shop.test"}, {"cn-and-mail"}}) {
    only_curl_accepts(served, "the certificate is for another name");
  }
}

// docs/waiting.md lists these.
TEST_CASE("Mbed TLS passes some certificates of a trusted CA that curl does not") {
  make_all_certificates();
  for (const Serving& served : std::vector<Serving>{{"address-as-name", "127.0.0.1"},
                                                    {"wide", "shop.test"},
                                                    {"uri"},
                                                    {"cn-twice"},
                                                    {"any-use"},
                                                    {"below-client client-middle"},
                                                    {"outside fenced-middle", "api.shop.test"}}) {
    only_podinit_accepts(served);
  }
}

TEST_CASE("where Mbed TLS cannot do what curl does, podinit refuses and says so") {
  make_all_certificates();
  only_curl_accepts({"huge"}, "more than the 16 kB", Insecure::fails);
  only_curl_accepts({"good middle bulky bulky"}, "more than the 16 kB", Insecure::fails);
  only_curl_accepts({"below9 step9 step8 step7 step6 step5 step4 step3 step2 step1"}, "more than the 8 intermediate");
  only_curl_accepts({"enciphering"}, "digitalSignature");
  only_curl_accepts({.chain = "below-edwards", .bundle = "cat ca.crt edwards.crt"}, "cannot be parsed",
                    Insecure::fails);
  only_curl_accepts({"inside fenced-critical"}, "cannot be parsed", Insecure::fails);
  only_curl_accepts({.chain = "inside", .bundle = "cat ca.crt fenced-critical.crt"}, "Mbed TLS cannot parse 1");
}

TEST_CASE("a bundle serves as people save it, and with certificates that the library cannot parse") {
  make_all_certificates();
  for (const char* bundle : {
           "cat /etc/ssl/certs/ca-certificates.crt ca.crt",
           "cat edwards.crt ca.crt",
           "cat other.key ca.crt",
           "sed '/-----/s/$/  /' stranger.crt; cat ca.crt",
           "sed '$s/$/  /' stranger.crt; cat ca.crt",
           R"(sed 's/$/ \t /' stranger.crt ca.crt)",
           R"(sed 's/$/\r/' stranger.crt ca.crt)",
           R"(printf '\357\273\277'; cat ca.crt)",
           R"(cat stranger.crt; printf '\357\273\277'; cat ca.crt)",
           "printf %s \"$(cat ca.crt)\"",
           "openssl x509 -text -in ca.crt",
           "sed 's/^/# /' stranger.crt; echo; cat ca.crt",
       }) {
    both_accept({.bundle = bundle});
  }
  for (const char* bundle : {"sed 's/^/  /' ca.crt", "sed 3d other.crt; cat ca.crt", "cat ca.crt; head -n 3 other.crt",
                             "printf %s \"$(cat other.crt)\"; cat ca.crt"}) {
    only_podinit_accepts({.bundle = bundle});
  }
}

TEST_CASE("a bundle that cannot serve is named for why") {
  make_all_certificates();
  for (const char* bundle : {":", "iconv -t UTF-16 ca.crt", "openssl x509 -outform der -in ca.crt", "sed 3d ca.crt",
                             R"(tr '\n' '\r' <ca.crt)", "sed '1s/^/# /' ca.crt", "cat edwards.crt"}) {
    both_refuse({.bundle = bundle}, "holds no usable certificate; it has to be a PEM file");
  }
  both_refuse({.bundle = "sed 3d ca.crt; cat stranger.crt"}, "of whose certificates Mbed TLS cannot parse 1");
}

TEST_CASE("a TRUSTED CERTIFICATE block is never trusted, whatever its settings") {
  make_all_certificates();
  const std::string marked = "cat stranger.crt; openssl x509 -trustout -in ca.crt ";
  only_curl_accepts({.bundle = marked + "-addtrust serverAuth"}, "unknown issuer: 'Test ca'");
  both_refuse({.bundle = marked + "-addreject serverAuth"}, "unknown issuer: 'Test ca'");
}

TEST_CASE("SSL_CERT_DIR gives the certificates that are filed under their hashes") {
  make_all_certificates();
  must(
      "mkdir hashed plain rejecting && cp ca.crt impostor.crt spelled.crt hashed && cp ca.crt plain && "
      "openssl x509 -addreject serverAuth -in ca.crt -out rejecting/ca.pem && "
      "openssl rehash hashed rejecting");
  both_accept({.variables = "SSL_CERT_DIR=hashed"});
  both_accept({.chain = "forged", .variables = "SSL_CERT_DIR=hashed"});
  both_accept({.chain = "below-spelled", .variables = "SSL_CERT_DIR=hashed"});
  both_accept({.variables = "SSL_CERT_DIR=none:plain:hashed"});
  for (const std::string folder : {"plain", "rejecting", "none"}) {
    both_refuse({.variables = "SSL_CERT_DIR=" + folder}, folder + " under the name that `openssl rehash` gives");
  }
  both_accept({.bundle = "cat stranger.crt", .variables = "SSL_CERT_FILE=bundle SSL_CERT_DIR=hashed"});
  // Debian 12's curl overlooks SSL_CERT_FILE when both are set, so it gets the file by its own variable.
  both_accept({.variables = "SSL_CERT_FILE=bundle SSL_CERT_DIR=plain CURL_CA_BUNDLE=bundle"});
}
