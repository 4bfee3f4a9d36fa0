// What podinit-tls and curl make of the same certificates, from the same nginx, under TLS 1.2 and 1.3.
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

TEST_CASE("a certificate and its CAs must be meant for servers") {
  make_all_certificates();
  both_accept({"both-uses"});
  for (const char* chain : {"client", "any-use", "netscape-client"}) {
    both_refuse({chain}, "the certificate is not meant for a server");
  }
  both_refuse({"below-client client-middle"}, "the CA certificate 'Test client-middle' is not meant for a server");
  both_refuse({"below-leaf good middle"}, "does not match its issuer");
  both_refuse({.chain = "below-first-version", .bundle = "cat first-version.crt"}, "does not match its issuer");
  both_refuse({"outside fenced-middle", "api.shop.test"}, "'Test fenced-middle' has name constraints");
}

TEST_CASE("intermediates serve in any order, and among others") {
  make_all_certificates();
  for (const char* chain :
       {"below2 step2 step1", "below2 step1 step2", "below3 step2 step1 step3", "below3 ca step1 step2 step3",
        "below2 below2 step1 step1 step2 step2", "below2 stranger step1 other step2 ca", "good middle ca",
        "good edwards middle", "below2 step2 step1-rekeyed step1", "below2 step1 step2 step1-expired",
        "below2 step1-expired step1 step2", "below8 step1 step2 step3 step4 step5 step6 step7 step8", "large"}) {
    both_accept({chain});
  }
}

TEST_CASE("no order mends a bad chain") {
  make_all_certificates();
  both_refuse({"good"}, "unknown issuer: 'Test middle'");
  both_refuse({"below3 step1 step3"}, "'Test step3' has an unknown issuer: 'Test step2'");
  both_refuse({"below2 step1-expired step2"}, "'Test step1' expired");
  both_refuse({"below2 step1-rekeyed step2"}, "'Test step2' does not match its issuer");
  both_refuse({"below2 step1-last step2"}, "'Test step2' does not match its issuer");
  both_refuse({"below2 step2 step1-alone step1"}, "'Test step1' has an unknown issuer");
  both_refuse({"below2 step1 step2", "shop.test"}, "another name");
  both_refuse({"unknown good middle stranger"}, "unknown issuer: 'Test stranger'");
  both_refuse({"forged middle impostor"}, "'Test ca' does not match its issuer");
}

TEST_CASE("a root may be cross-signed or renewed, and any certificate of the chain may be the trusted one") {
  make_all_certificates();
  both_accept({.chain = "good middle ca-by-old-root", .bundle = "cat old-root.crt ca.crt"});
  both_refuse({.chain = "good middle ca-by-old-root", .bundle = "cat old-root.crt"}, "'Test old-root' expired");
  both_accept({.chain = "good ca-by-stranger middle", .bundle = "cat stranger.crt"});
  both_refuse({.chain = "good middle ca-by-stranger", .bundle = "cat ca-expired.crt stranger.crt"},
              "'Test ca' expired");
  both_accept({.bundle = "cat ca-expired.crt ca.crt"});
  both_accept({.bundle = "cat impostor.crt ca-renewed.crt"});
  both_refuse({.chain = "by-serial", .bundle = "cat ca-renewed.crt"}, "serial number");
  both_accept({.chain = "by-serial", .bundle = "cat ca-renewed.crt ca.crt"});
  both_accept({.bundle = "cat middle.crt"});
  both_accept({.bundle = "cat good.crt"});
  both_accept({.chain = "own", .bundle = "cat own.crt"});
  both_refuse({.chain = "expired", .bundle = "cat expired.crt"}, "expired");
  both_refuse({.chain = "other", .bundle = "cat other.crt"}, "another name");
}

TEST_CASE("a name matches a DNS name, an address an IP address, and either a common name where there are none") {
  make_all_certificates();
  for (const Serving& served : std::vector<Serving>{{"good middle", "127.0.0.1"},
                                                    {"v6", "[::1]"},
                                                    {"good middle", "api.shop.test"},
                                                    {"good middle", "api.shop.test."},
                                                    {"dotted", "api.shop.test"},
                                                    {"cn"},
                                                    {"cn-address", "127.0.0.1"},
                                                    {"cn-wildcard", "api.shop.test"},
                                                    {"cn-twice", "api.shop.test"},
                                                    {"cn-and-mail"}}) {
    both_accept(served);
  }
  for (const Serving& served : std::vector<Serving>{{"other", "127.0.0.1"},
                                                    {"address-as-name", "127.0.0.1"},
                                                    {"good middle", "[::1]"},
                                                    {"good middle", "shop.test"},
                                                    {"good middle", "a.b.shop.test"},
                                                    {"wide", "shop.test"},
                                                    {"wide", "api.shop.test"},
                                                    {"uri"},
                                                    {"cn", "127.0.0.1"},
                                                    {"cn-twice"},
                                                    {"cn-and-address"}}) {
    both_refuse(served, "the certificate is for another name");
  }
}

TEST_CASE("where Mbed TLS cannot do what curl does, podinit refuses and says so") {
  make_all_certificates();
  only_curl_accepts({"huge"}, "more than the 16 kB", Insecure::fails);
  only_curl_accepts({"good middle bulky bulky"}, "more than the 16 kB", Insecure::fails);
  only_curl_accepts({"below9 step9 step8 step7 step6 step5 step4 step3 step2 step1"}, "more than the 8 intermediate");
  only_curl_accepts({"enciphering"}, "digitalSignature");
  only_curl_accepts({"inside fenced-middle"}, "has name constraints, which Mbed TLS cannot check");
  only_curl_accepts({.chain = "below-edwards", .bundle = "cat edwards.crt"}, "cannot be parsed", Insecure::fails);
  only_curl_accepts({"inside fenced-critical"}, "cannot be parsed", Insecure::fails);
  only_curl_accepts({.chain = "inside", .bundle = "cat ca.crt fenced-critical.crt"}, "that Mbed TLS cannot parse");
}

TEST_CASE("a bundle serves as people save it, and with certificates that the library cannot parse") {
  make_all_certificates();
  for (const char* bundle :
       {"cat /etc/ssl/certs/ca-certificates.crt ca.crt", "cat edwards.crt ca.crt", "cat other.key ca.crt",
        "sed '/-----/s/$/  /' stranger.crt; cat ca.crt", "sed '$s/$/  /' stranger.crt; cat ca.crt",
        R"(sed 's/$/ \t /' stranger.crt ca.crt)", R"(sed 's/$/\r/' stranger.crt ca.crt)",
        R"(printf '\357\273\277'; cat ca.crt)", R"(cat stranger.crt; printf '\357\273\277'; cat ca.crt)",
        "printf %s \"$(cat ca.crt)\"", "openssl x509 -text -in ca.crt", "sed 's/^/# /' stranger.crt; echo; cat ca.crt",
        "sed 's/CERTIFICATE/X509 &/' ca.crt"}) {
    both_accept({.bundle = bundle});
  }
}

TEST_CASE("a bundle that cannot serve is named for why") {
  make_all_certificates();
  for (const char* bundle : {":", "iconv -t UTF-16 ca.crt", "openssl x509 -outform der -in ca.crt"}) {
    both_refuse({.bundle = bundle}, "holds no certificate; it has to be a PEM file");
  }
  for (const char* bundle : {"sed 3d other.crt; cat ca.crt", "sed '3s/./!/' other.crt; cat ca.crt", "sed 3G ca.crt",
                             "head -n 3 other.crt; cat ca.crt", "printf %s \"$(cat other.crt)\"; cat ca.crt"}) {
    both_refuse({.bundle = std::string("echo; ") + bundle}, "is damaged: the certificate at line 2 ");
  }
  both_refuse({.bundle = "cat ca.crt; head -n 3 other.crt"}, "is damaged");
  both_refuse({.bundle = R"(tr '\n' '\r' <ca.crt)"}, "lacks line feeds");
  both_refuse({.bundle = "sed 's/^/  /' ca.crt; cat stranger.crt"}, "at line 1 is indented");
}

TEST_CASE("a TRUSTED CERTIFICATE serves unless its settings leave servers out") {
  make_all_certificates();
  const std::string marked = "openssl x509 -trustout -in ca.crt ";
  for (const char* settings : {"", "-setalias ours", "-addtrust serverAuth", "-addtrust anyExtendedKeyUsage",
                               "-addreject clientAuth", "-addtrust emailProtection -addtrust serverAuth"}) {
    both_accept({.bundle = marked + settings});
  }
  for (const char* settings : {"-addreject serverAuth", "-addreject anyExtendedKeyUsage", "-addtrust emailProtection",
                               "-addtrust serverAuth -addreject clientAuth -addreject serverAuth"}) {
    both_refuse({.bundle = marked + settings}, "'Test ca', which is marked in the CA bundle as not trusted");
  }
  both_refuse({.bundle = "cat ca.crt; openssl x509 -addreject serverAuth -in middle.crt"}, "'Test middle' is marked");
  both_refuse(
      {.chain = "good middle ca-by-stranger", .bundle = "cat stranger.crt; " + marked + "-addreject serverAuth"},
      "'Test ca' is marked");
}

TEST_CASE("SSL_CERT_DIR gives the certificates that are filed under their hashes") {
  make_all_certificates();
  must(
      "mkdir hashed plain misfiled rejecting && cp ca.crt impostor.crt spelled.crt hashed && cp ca.crt plain && "
      "cp ca.crt misfiled/0123abcd.0 && openssl x509 -addreject serverAuth -in ca.crt -out rejecting/ca.pem && "
      "openssl rehash hashed rejecting");
  both_accept({.variables = "SSL_CERT_DIR=hashed"});
  both_accept({.chain = "forged", .variables = "SSL_CERT_DIR=hashed"});
  both_accept({.chain = "below-spelled", .variables = "SSL_CERT_DIR=hashed"});
  both_accept({.variables = "SSL_CERT_DIR=none:plain:hashed"});
  for (const std::string folder : {"plain", "misfiled", "none"}) {
    both_refuse({.variables = "SSL_CERT_DIR=" + folder}, folder + " under the name that `openssl rehash` gives");
  }
  both_refuse({.variables = "SSL_CERT_DIR=rejecting"}, "not trusted for servers");
  both_accept({.bundle = "cat stranger.crt", .variables = "SSL_CERT_FILE=bundle SSL_CERT_DIR=hashed"});
  // Debian 12's curl overlooks SSL_CERT_FILE when both are set, so it gets the file by its own variable.
  both_accept({.variables = "SSL_CERT_FILE=bundle SSL_CERT_DIR=plain CURL_CA_BUNDLE=bundle"});
}
