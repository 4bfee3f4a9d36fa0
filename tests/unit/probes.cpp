// What a probe says to a server, and what it makes of the reply.
#include "unit/unit.h"
#include "wait/dialogue.h"

namespace {

using Protocol = Target::Kind;

Target parsed(Str text) {
  Target target;
  REQUIRE_MESSAGE(parse_target(text, target) == nullptr, text);
  return target;
}

std::string request_to(Str target) {
  FixedText<512> request;
  write_request(parsed(target), request);
  return std::string(request.view());
}

std::string where(Str text) {
  const Target target = parsed(text);
  FixedText<256> place;
  target.add_host(place);
  place.format(" {}", {target.port});
  return place.c_str();
}

std::string shown(Str target) {
  FixedText<256> text;
  add_redacted(text, target);
  return text.c_str();
}

// "?" while it is too soon to tell.
std::string verdict(Protocol protocol, const std::string& bytes, bool then_closed = false) {
  ServerReply reply;
  std::optional<ProbeResult> result = reply.take(protocol, bytes);
  if (!result && then_closed) result = reply.take(protocol, "");
  if (!result) return "?";
  FixedText<512> text;
  result->describe(text);
  if (result->kind == ProbeResult::Kind::redirected) text.format(" to {}", {reply.location()});
  return text.c_str();
}

std::string postgres_error(const std::string& fields) {
  return "E\0\0\0"s + static_cast<char>(fields.size() + 5) + fields + '\0';
}

}  // namespace

TEST_CASE("a request carries the path, the host and decoded credentials") {
  const std::string request = request_to("http://a:b%40@h:1?q");
  CHECK(request.starts_with("GET /?q HTTP/1.1\r\nHost: h:1\r\n"));
  CHECK(request.ends_with("Authorization: Basic YTpiQA==\r\n\r\n"));
}

TEST_CASE("a reply is judged by its final status, as soon as that is whole") {
  CHECK(verdict(Protocol::http, "HTTP/1.1 200") == "?");
  CHECK(verdict(Protocol::http, "HTTP/1.1 103 Early\r\nA: b\r\n") == "?");
  CHECK(verdict(Protocol::http, "HTTP/1.1 100 Go\r\n\r\nHTTP/1.0 399\r") == "up");
  CHECK(verdict(Protocol::http, "HTTP/1.1 103 Early\nLocation: /x\n\nHTTP/1.1 204\n") == "up");
  CHECK(verdict(Protocol::http, "HTTP/1.1 400 Bad") == "HTTP 400");
  CHECK(verdict(Protocol::http, "HTTP/1.1 2000") == "the reply is not HTTP");
  CHECK(verdict(Protocol::http, "S") == "the reply is not HTTP");
  CHECK(verdict(Protocol::http, "HTTP/1.1 307 Go\r\nA: b\r\nlocation:  /x \r\n") == "HTTP 307 to /x");
  CHECK(verdict(Protocol::http, "HTTP/1.1 302 Go\r\nA: b", true) == "HTTP 302 to ");
}

TEST_CASE("a redirect's location is taken from the URL that was asked") {
  for (const auto& [location, url] : {std::pair{"/x", "https://h:1/x"},
                                      {"x?y", "https://h:1/a/b/x?y"},
                                      {"./../x y", "https://h:1/a/x%20y"},
                                      {"../../../x", "https://h:1/x"},
                                      {"?r", "https://h:1/a/b/c?r"},
                                      {"/x?to=http://y", "https://h:1/x?to=http://y"},
                                      {"//other/x", "https://other/x"},
                                      {"http://h/", "http://h/"}}) {
    FixedText<128> text;
    add_redirect_url(text, parsed("https+insecure://u:p@h:1/a/b/c?q=/"), location);
    CHECK(std::string(text.c_str()) == url);
  }
}

TEST_CASE("a database's URL is taken as people paste it, and shown with no password") {
  CHECK(where("postgres://db") == "db 5432");
  CHECK(where("postgresql+asyncpg://u:p@db:6432/app?sslmode=require&a=b@c") == "db 6432");
  CHECK(where("postgres://u:p@/app?host=/cloudsql/a:b&port=1") == "/cloudsql/a:b 1");
  CHECK(where("postgres://%2Frun%2Fpg/app") == "/run/pg 5432");
  CHECK(where("redis://:p@[::1]/0") == "::1 6379");
  for (const char* password : {"secret", "se@cret", "se#cret", "se?c=ret", "1/secret", "se:c,ret"}) {
    const std::string url = "postgres://u:"s + password + "@db/app?password=a@secret";
    CHECK(where(url) == "db 5432");
    CHECK(shown(url) == "postgres://db/app");
  }
  Target two;
  CHECK(parse_target("postgres://db/app?sslmode=require,https://api/", two) != nullptr);
  CHECK(shown("mysql://u:secret@db/app") == "mysql://db/app");
  CHECK(shown("host=db password=secret") == "host");
}

TEST_CASE("a database is told the user and the database, and no password") {
  CHECK(request_to("postgres://a%40b:secret@db/app?password=secret") ==
        "\0\0\0\x1f\0\3\0\0user\0a@b\0database\0app\0\0"s);
  CHECK(request_to("postgres://db/") == "\0\0\0\x17\0\3\0\0user\0postgres\0\0"s);
  CHECK(request_to("redis://u:secret@db/1") == "*1\r\n$4\r\nPING\r\n");
}

TEST_CASE("PostgreSQL is up unless it takes no clients at all") {
  CHECK(verdict(Protocol::postgres, "R\0\0\0"s) == "?");
  CHECK(verdict(Protocol::postgres, "R\0\0\0\x08"s) == "up");
  CHECK(verdict(Protocol::postgres, postgres_error("C53300\0Mtoo many clients\0"s)) == "up");
  CHECK(verdict(Protocol::postgres, postgres_error("C57P03\0Mnot now\0Dwhy\0"s)) == "not ready: not now (why)");
  CHECK(verdict(Protocol::postgres, "Ecould not fork: why\n\0"s, true) == "not ready: could not fork: why");
  for (const char* other : {"RFB 003.008\n", "ERROR\r\n", "HTTP/1.1 400", "R"}) {
    CHECK(verdict(Protocol::postgres, other, true) == "the reply is not PostgreSQL's");
  }
}

TEST_CASE("Redis is up if it answers, or asks who is there") {
  CHECK(verdict(Protocol::redis, "+PON") == "?");
  for (const char* up : {"+PONG\r\n", "-NOAUTH Authentication required.\r\n", "-NOPERM no ping\r\n"}) {
    CHECK(verdict(Protocol::redis, up) == "up");
  }
  CHECK(verdict(Protocol::redis, "-MASTERDOWN Link is down\r\n") == "not ready: MASTERDOWN Link is down");
  for (const char* other : {"\r-LOADING\r\n", " +PONG\r\n", "+OK POP3 ready\r\n", "*1\r\n", "220 mail"}) {
    CHECK(verdict(Protocol::redis, other) == "the reply is not Redis's");
  }
}
