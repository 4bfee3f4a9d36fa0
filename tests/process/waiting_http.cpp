// --wait-for http://
#include "process/servers.h"

using namespace support;

TEST_SUITE_BEGIN("waiting for http");

TEST_CASE("a 404 that turns 200 starts the command") {
  Container container = start_waiting("http://localhost:81/health", "connection refused");
  CHECK(container.exec("busybox httpd -p 127.0.0.1:81").status == 0);
  container.await("HTTP 404");
  check_runs_after(container, "touch health");
}

TEST_CASE("a status from 200 to 399 is an answer") {
  const std::string server = nginx(
      "listen 127.0.0.1:80; location = / { return 200; } location /empty { return 204; } "
      "location /same { return 304; } location /last { return 399; } location /bad { return 400; } "
      "location /busy { return 503; }");
  for (const std::string path : {"", "/", "?a=b", "/empty", "/same", "/last"}) {
    check_answers("http://localhost" + path, server);
  }
  start_waiting("http://localhost/bad", "HTTP 400", server);
  start_waiting("http://localhost/busy", "HTTP 503", server);
}

TEST_CASE("a server on IPv6 alone is reached") {
  SKIP_UNLESS(has(output_of("cat /proc/net/if_inet6"), "lo"), "it needs IPv6");
  const std::string server = nginx("listen [::1]:81; return 200;");
  check_answers("http://[::1]:81/", server);
  check_answers("[::1]:81", server);
}

TEST_CASE("the request carries the path, the query, the host and the credentials") {
  write_file("reply", "HTTP/1.1 200 OK\r\n\r\n");
  check_answers("http://me:p%40ss@localhost:81/a%20b?c=d,e#fragment", "mock reply 81");
  const std::string request = read_file("requests");
  CHECK_HAS(request, "GET /a%20b?c=d,e HTTP/1.");
  CHECK_HAS(request, "\r\nHost: localhost:81\r\n");
  CHECK_HAS(request, "\r\nAuthorization: Basic bWU6cEBzcw==\r\n");
  CHECK(request.ends_with("\r\n\r\n"));
}

TEST_CASE("the log and the termination message name the endpoint and the reason") {
  for (const auto& [server, reason] :
       {std::pair{"busybox httpd -p 127.0.0.1:81", "HTTP 404"}, {"mock close 81", "closed with no reply"}}) {
    write_file("message", "");
    const Outcome outcome =
        run_as_init("podinit --termination-log message --wait-for http://localhost:81/up --wait-timeout 700ms", server);
    CHECK(outcome.status == 124);
    for (const std::string& text : {outcome.output, read_file("message")}) {
      CHECK_HAS(text, "localhost:81/up");
      CHECK_HAS(text, reason);
    }
  }
}

TEST_CASE("a server that accepts and says nothing is given up on, and asked again") {
  Container container = start_waiting("http://127.0.0.1:81/", "no reply in time", "mock mute 81");
  eventually("it asks again", [] { return occurrences(read_file("requests"), "GET ") > 1; });
  CHECK(container.stop() == 143);
}

TEST_CASE("a reply that comes byte by byte, or never ends, is judged by its status") {
  write_file("reply", "HTTP/1.1 200 OK\r\nServer: mock\r\n\r\n");
  check_answers("http://127.0.0.1:81/", "mock drip 81");
  check_answers("http://127.0.0.1:81/", "mock endless 81");
  write_file("reply", "HTTP/1.1 500 Broken\r\n\r\n");
  CHECK(start_waiting("http://127.0.0.1:81/", "HTTP 500", "mock endless 81").stop() == 143);
}

TEST_CASE("an interim status is passed over") {
  write_file("reply", "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK\r\n\r\n");
  CHECK(run_as_init("podinit --wait-timeout 3 --wait-for http://127.0.0.1:81/", "mock reply 81").status == 0);
}

TEST_CASE("a long interim reply, or a blank line before the status, is HTTP") {
  const std::string link = "Link: </" + std::string(6000, 'a') + ">\r\n";
  for (const std::string& before : {"HTTP/1.1 103 Early Hints\r\n" + link + link + "\r\n", std::string("\r\n\n")}) {
    write_file("reply", before + "HTTP/1.1 200 OK\r\n\r\n");
    CHECK(output_of("podinit --probe http://127.0.0.1:81/", "mock reply 81") == "");
  }
}

TEST_CASE("headers that never end cost a bounded time and no memory") {
  for (const char* start : {"HTTP/1.1 103 Early Hints\r\nLink: ", "HTTP/1.1 302 Found\r\nLocation: /"}) {
    write_file("reply", start);
    const Outcome outcome = run_as_init(
        "prlimit --as=16000000 podinit --wait-timeout 500ms --probe http://127.0.0.1:81/", "mock endless 81");
    CHECK(outcome.status == 1);
    CHECK_HAS(outcome.output, "no reply in time");
  }
}

TEST_CASE("an IPv6 zone is taken, plain or as a URL writes it, and is kept from the server") {
  SKIP_UNLESS(has(output_of("cat /proc/net/if_inet6"), "lo"), "it needs IPv6");
  const std::string server = "busybox ip addr add fe80::1/64 dev lo\n" +
                             nginx("listen [::]:81; if ($http_host = '[fe80::1]:81') { return 200; } return 400;");
  for (const char* target :
       {"[fe80::1%lo]:81", "tcp://[fe80::1%25lo]:81", "http://[fe80::1%25lo]:81/", "http://[fe80::1%1]:81"}) {
    check_answers(target, server);
  }
}

TEST_CASE("a reply that is not HTTP is no answer, and reaches the log as text only") {
  for (const char* reply : {"", "SSH-2.0-x\r\n", "HTTP/1.1 2000 OK\r\n", "HTTP/1.1 20", "\x1b[2J 200 OK\r\n"}) {
    CAPTURE(std::string(reply));
    write_file("reply", reply);
    Container container = start_waiting("http://127.0.0.1:81/", "not HTTP", "mock endless 81");
    CHECK(container.stop() == 143);
    CHECK_LACKS(container.output(), "\x1b");
  }
}

TEST_CASE("a health page that needs a Host and an Authorization header, or answers 401, can be probed") {
  const std::string server = nginx(
      "listen 127.0.0.1:80; if ($host != shop.test) { return 421; } "
      "if ($http_authorization != 'Bearer a,b') { return 401; } return 200;");
  const std::string host = " --http-header 'Host: shop.test'";
  check_one_line(run_as_init("podinit --probe http://localhost/", server), 1, {"HTTP 421"});
  check_one_line(run_as_init("podinit --probe http://localhost/" + host, server), 1, {"HTTP 401"});
  CHECK(output_of("podinit --probe http://localhost/ --http-header='Authorization: Bearer a,b'" + host, server) == "");
  CHECK(output_of("podinit --http-status 200,401,500-599 --probe http://localhost/a --probe http://localhost/b" + host,
                  server) == "");
  CHECK(output_of("env 'PODINIT_HTTP_HEADER=Host: shop.test' PODINIT_HTTP_STATUS=401 "
                  "podinit --wait-timeout 0 --wait-for http://localhost/ echo ran",
                  server) == "ran\n");
}

TEST_CASE("a bad header or list of statuses is refused with its cause") {
  for (const char* header : {"X: a\r\nY: b", "X: a\nb", "X: a\n", "X: \x1b"}) {
    check_options_refused("--http-header " + shell_quote(header), {"--http-header", "'X...'", "line break"});
  }
  for (const char* header : {"", "X", "X:", ": a", "X Y: a", "'X: a'", "Authorization:Bearer"}) {
    check_options_refused("--http-header " + shell_quote(header), {"--http-header", "NAME: VALUE"});
  }
  check_options_refused("--http-header 'X: " + std::string(8190, 'a') + "'", {"8192"});
  for (const char* list : {"", "ok", "99", "600", "200,,201", "300-200", "200-", "-200", "2xx", "200-300-400"}) {
    check_options_refused("--http-status " + shell_quote(list), {"--http-status", "100 to 599"});
  }
}
