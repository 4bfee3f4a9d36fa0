// podinit-tls against nginx.
#include "process/servers.h"

using namespace support;

namespace {

void make_certificates() { must("bash $TEST_SOURCE/tests/servers/make-certificates"); }

std::string serving(const std::string& name) {
  return "ssl_certificate " + name + ".pem; ssl_certificate_key " + name + ".pem; ";
}

// Shell code.
std::string site(const std::string& certificate, const std::string& more = "") {
  return "unset SSL_CERT_DIR; export SSL_CERT_FILE=ca.crt\n" +
         nginx("listen 127.0.0.1:80; listen 127.0.0.1:443 ssl; " + serving(certificate) +
               "location = / { return 200; } location /busy { return 503; } " + more) +
         "\n";
}

Outcome probe(const std::string& url, const std::string& first) {
  return run_as_init("podinit-tls --probe " + url, first);
}

void check_up(const std::string& url, const std::string& first) {
  CHECK(output_of("podinit-tls --probe " + url, first) == "");
}

}  // namespace

TEST_SUITE_BEGIN("https");

TEST_CASE("TLS 1.2 and 1.3, with each kind of key and cipher") {
  make_certificates();
  for (const std::string version : {"TLSv1.2", "TLSv1.3"}) {
    for (const char* certificate : {"good", "p384", "rsa"}) {
      check_up("https://localhost/", site(certificate, "ssl_protocols " + version + ";"));
    }
  }
  for (const std::string cipher : {"ECDHE-RSA-CHACHA20-POLY1305", "ECDHE-RSA-AES128-SHA", "AES256-GCM-SHA384"}) {
    check_up("https://localhost/", site("rsa", "ssl_protocols TLSv1.2; ssl_ciphers " + cipher + ";"));
  }
  check_up("https://localhost/", site("good", "ssl_protocols TLSv1.3; ssl_ecdh_curve secp384r1;"));
}

TEST_CASE("no ClientHello offers both versions: TLS 1.3 comes first, then TLS 1.2") {
  check_one_line(probe("https://127.0.0.1:81/", "python3 $TEST_SOURCE/tests/servers/hello_recorder.py 81"), 1,
                 {"closed the connection in the TLS handshake"});
  CHECK(read_file("hellos") == "1.3\n1.2\n");
}

TEST_CASE("a bad certificate leads to no second connection") {
  make_certificates();
  // As PID 1, strace would wait for nginx too.
  const Outcome outcome =
      run_as_init("sh -c 'strace -f -o calls -e trace=connect podinit-tls --probe https://127.0.0.1/; exit'",
                  site("unknown", "ssl_protocols TLSv1.2 TLSv1.3;"));
  check_one_line(outcome, 1, {"unknown issuer"});
  CHECK(output_of("grep -c 'htons(443)' calls") == "1\n");
}

TEST_CASE("a server with only TLS 1.3 is named for why that failed") {
  make_certificates();
  const std::string first =
      site("good", "ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_CCM_SHA256;");
  check_one_line(probe("https://localhost/", first), 1, {"no cipher in common"});
}

TEST_CASE("the server is told a name, and no address") {
  make_certificates();
  write_file("hosts", "127.0.0.1 api.shop.test\n");
  const std::string first = "mount --bind hosts /etc/hosts\n" +
                            site("good",
                                 "location /name { if ($ssl_server_name = api.shop.test) { return 200; } return 400; } "
                                 "location /none { if ($ssl_server_name = '') { return 200; } return 400; }");
  check_up("https://api.shop.test/name", first);
  check_up("https://127.0.0.1/none", first);
}

TEST_CASE("no request goes to a server whose certificate is bad") {
  make_certificates();
  for (const std::string version : {"TLSv1.2", "TLSv1.3"}) {
    for (const char* certificate : {"unknown", "other"}) {
      // nginx is one process: by the time it answers the second probe, it has logged what the first sent.
      const std::string first =
          site(certificate, "ssl_protocols " + version + "; location /secret { access_log requests; return 200; }");
      CHECK_HAS(output_of(sh("podinit-tls --probe https://me:secret@localhost/secret; "
                             "podinit-tls --probe https+insecure://localhost/"),
                          first),
                "the certificate ");
      CHECK(read_file("requests") == "");
    }
  }
}

TEST_CASE("the image's bundle is found, and its absence is named") {
  make_certificates();
  must("mkdir -p root/etc/ssl/certs root/etc/pki/tls/certs && cp $TEST_TOOLS/podinit-tls root/");
  const std::string command = "env -u SSL_CERT_FILE chroot root /podinit-tls --probe https://127.0.0.1/";
  check_one_line(run_as_init(command, site("good")), 1, {"no CA bundle in this image;"});
  check_one_line(run_as_init("env SSL_CERT_DIR=/etc/ssl/certs " + command, site("good")), 1,
                 {"no CA bundle in this image, and SSL_CERT_DIR holds no certificate"});
  for (const std::string path : {"ssl/certs/ca-certificates.crt", "pki/tls/certs/ca-bundle.crt", "ssl/cert.pem"}) {
    must("rm -f root/etc/ssl/certs/* root/etc/pki/tls/certs/* && cp ca.crt root/etc/" + path);
    CHECK(output_of(command, site("good")) == "");
  }
  check_one_line(probe("https://localhost/", site("good") + "SSL_CERT_FILE=none"), 1, {"none: No such file"});
}

TEST_CASE("a server that speaks no TLS, closes, stalls or refuses is named for it") {
  make_certificates();
  check_one_line(probe("https://localhost:80/", site("good")), 1, {"speaks no TLS"});
  check_one_line(probe("https://localhost:81/", "mock close 81"), 1, {"closed the connection in the TLS handshake"});
  check_one_line(probe("https://localhost:81/ --wait-timeout 1", "mock mute 81"), 1, {"handshake did not finish"});
  check_one_line(probe("https://localhost/", site("good", "ssl_reject_handshake on;")), 1,
                 {"does not serve this name"});
  check_one_line(probe("https://localhost/", site("good", "ssl_protocols TLSv1.1; ssl_ciphers DEFAULT:@SECLEVEL=0;")),
                 1, {"neither TLS 1.2 nor 1.3"});
  write_file("reply", "\x16\x03\x03\x30\x01");
  check_one_line(probe("https://localhost:81/", "mock endless 81"), 1, {"TLS failed"});
}

TEST_CASE("the HTTP status decides, also after a redirect into or out of TLS") {
  make_certificates();
  const std::string rules =
      "location /up { return 301 https://localhost/busy; } location /down { return 302 http://localhost/open; } "
      "location /open { if ($http_authorization) { return 400; } return 200; } location /on { return 302 /; }";
  check_one_line(probe("https://localhost/busy", site("good")), 1, {"HTTP 503"});
  check_one_line(probe("http://localhost/up", site("own", rules)), 1, {"HTTP 503", "https://localhost/busy"});
  check_up("https+insecure://localhost/on", site("own", rules));
  check_up("https://me:secret@localhost/down", site("good", rules));
  check_up("https://localhost/down --http-header 'Authorization: secret'", site("good", rules));
  check_one_line(probe("https://localhost/open --http-header 'Authorization: secret'", site("good", rules)), 1,
                 {"HTTP 400"});
}

TEST_CASE("a wait names the reason in the termination message, and ends when the certificate is mended") {
  make_certificates();
  const Outcome outcome = run_as_init(
      "podinit-tls --termination-log message --wait-timeout 0 --wait-for https://localhost/", site("expired"));
  CHECK(outcome.status == 124);
  CHECK_HAS(read_file("message"), "https://localhost/: the certificate expired on 2021-03-04");

  Container container("podinit-tls --wait-for https://localhost/ echo ran", {}, site("unknown"));
  container.await("unknown issuer");
  check_runs_after(container, "cat stranger.crt >>ca.crt");
}
