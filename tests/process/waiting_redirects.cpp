// Redirects, as --wait-for and --probe follow them.
#include "process/servers.h"

using namespace support;

namespace {

// /N leads to /N-1, and /0 answers.
std::string site() {
  std::string rules =
      "listen 127.0.0.1:80; listen 127.0.0.1:81; absolute_redirect off; location = /0 { return 200; } "
      "location /busy { return 503; } location /to-busy { return 302 /busy?token=secret; } "
      "location /port { return 301 http://LOCALHOST:81/busy; } location /dead { return 307 http://localhost:82/; } "
      "location /away { return 302 http://127.0.0.1/busy; } location /secure { return 308 https://localhost/; } "
      "location /private { if ($http_authorization) { return 200; } return 401; } location /in { return 303 private; } "
      "location /named { return 301 http://$host/busy; } location /as-given { return 301 http://$http_host/private; } "
      "location /named-secure { return 301 https://$host/; } location /across { return 302 "
      "http://localhost:81/private; }";
  for (int n = 1; n <= 11; ++n) {
    rules += " location = /" + std::to_string(n) + " { return 302 /" + std::to_string(n - 1) + "; }";
  }
  return nginx(rules);
}

Outcome probe(const std::string& path) { return run_as_init("podinit --probe http://localhost" + path, site()); }

}  // namespace

TEST_SUITE_BEGIN("waiting for redirects");

TEST_CASE("a redirect to the same host is followed, and where it leads decides") {
  check_one_line(probe("/to-busy"), 1, {"HTTP 503, after a redirect to http://localhost/busy\n"});
  check_one_line(probe("/port"), 1, {"HTTP 503"});
  check_one_line(probe("/dead"), 1, {"connection refused", "localhost:82"});
  check_answers("http://me:pw@localhost/in", site());
}

TEST_CASE("ten redirects are followed, and no more") {
  check_answers("http://localhost/10", site());
  check_one_line(probe("/11"), 1, {"HTTP 302, still after 10 redirects"});
}

TEST_CASE("a redirect that cannot be followed passes, with a warning") {
  check_one_line(probe("/away"), 0, {"http://127.0.0.1/busy", "another host"});
  check_one_line(run_as_init("podinit --wait-for http://localhost/away", site()), 0, {"not followed"});
  write_file("reply", "HTTP/1.1 302 Found\r\n\r\n");
  check_one_line(run_as_init("podinit --probe http://127.0.0.1:81/", "mock reply 81"), 0, {"not followed"});
}

TEST_CASE("a redirect to HTTPS that plain podinit cannot follow passes only if someone listens there") {
  check_one_line(probe("/secure"), 1, {"connection refused, after a redirect to https://localhost/\n"});
  check_one_line(run_as_init("podinit --probe http://localhost/secure", site() + "\nmock mute 443"), 0,
                 {"up, but", "https://localhost/", "podinit-tls"});
}

TEST_CASE("headers and credentials follow a redirect on their port, and to no other") {
  const std::string header = " --http-header 'Authorization: Bearer token'";
  CHECK(output_of("podinit --probe http://localhost/in" + header, site()) == "");
  check_one_line(probe("/across" + header), 1, {"HTTP 401", "localhost:81/private"});
  check_one_line(run_as_init("podinit --probe http://me:pw@localhost/across", site()), 1, {"HTTP 401"});
}

TEST_CASE("with --http-status, a redirect is up if it is named, and otherwise counts only by where it leads") {
  CHECK(output_of("podinit --http-status 307 --probe http://localhost/dead", site()) == "");
  CHECK(output_of("podinit --http-status 503 --probe http://localhost/to-busy", site()) == "");
  check_one_line(probe("/away --http-status 200"), 1, {"HTTP 302, but its redirect", "another host"});
}

TEST_CASE("a redirect to the name in a Host header leads to the same host") {
  const std::string host = " --http-header 'Host: shop.test'";
  check_one_line(probe("/named" + host), 1, {"HTTP 503, after a redirect to http://shop.test/busy"});
  check_one_line(probe("/named-secure" + host), 1, {"connection refused"});
  CHECK(output_of("podinit --probe http://localhost:81/as-given --http-header Authorization:x" + host, site()) == "");
}

TEST_CASE("a redirect with a long URL is followed, and one that podinit cannot read is down") {
  const auto probe_by = [](const std::string& location) {
    write_file("reply", "HTTP/1.1 302 Found\r\nLocation: http://localhost" + location + "\r\n\r\n");
    return run_as_init("podinit --probe http://localhost:83/", site() + "\nmock reply 83");
  };
  check_one_line(probe_by("/busy?" + std::string(3000, 'x')), 1, {"HTTP 503"});
  CHECK(probe_by("/0?" + std::string(7000, 'x')).status == 0);
  check_one_line(probe_by("/0?" + std::string(9000, 'x')), 1, {"HTTP 302", "more than 8 kB"});
  check_one_line(probe_by(":port/0"), 1, {"HTTP 302", "malformed"});
}
