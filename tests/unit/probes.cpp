// What a probe says to a server, and what it makes of the reply.
#include "unit/unit.h"
#include "wait/dialogue.h"

namespace {

HttpOptions& no_options() {
  static HttpOptions options;
  return options;
}

Target parsed(Str text, const HttpOptions& options = no_options()) {
  Target target;
  REQUIRE_MESSAGE(parse_target(text, target) == nullptr, text);
  target.http = &options;
  return target;
}

std::string request_to(Str target, const HttpOptions& options = no_options()) {
  FixedText<512> request;
  write_request(parsed(target, options), request);
  return std::string(request.view());
}

// "?" while it is too soon to tell.
std::string verdict(const Target& target, const std::string& bytes, bool then_closed = false) {
  ServerReply reply;
  std::optional<ProbeResult> result = reply.take(target, bytes);
  if (!result && then_closed) result = reply.take(target, "");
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

TEST_CASE("a header that the user gave replaces podinit's own") {
  std::array<Str, 4> room;
  HttpOptions options;
  options.headers = Vector<Str>(room);
  for (const Str header : {"host:shop", " Authorization: Bearer a,{} ", "X: 1"}) {
    REQUIRE(options.add_header(header) == nullptr);
  }
  CHECK(request_to("http://u:p@h:/up#f", options) ==
        "GET /up HTTP/1.1\r\nUser-Agent: podinit\r\nAccept: */*\r\nConnection: close\r\nhost:shop\r\n"
        "Authorization: Bearer a,{}\r\nX: 1\r\n\r\n");
  CHECK(request_to("http://h:/up").starts_with("GET /up HTTP/1.1\r\nHost: h\r\n"));
}

TEST_CASE("the statuses that the user named replace 200 to 399, and a redirect among them is not followed") {
  HttpOptions options;
  for (const Str range : {"302", "500 - 599", "100"}) REQUIRE(options.add_statuses(range) == nullptr);
  const Target target = parsed("http://h", options);
  for (const std::string up : {"302", "500", "599"}) CHECK(verdict(target, "HTTP/1.1 " + up + " x") == "up");
  for (const std::string down : {"200", "499", "600", "999"}) {
    CHECK(verdict(target, "HTTP/1.1 " + down + " x") == "HTTP " + down);
  }
  CHECK(verdict(target, "HTTP/1.1 301 x\r\nLocation: /a\r\n") == "HTTP 301 to /a");
  CHECK(verdict(target, "HTTP/1.1 100 x\r\n\r\n") == "?");
}

TEST_CASE("a reply is judged by its final status, as soon as that is whole") {
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 200") == "?");
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 103 Early\r\nA: b\r\n") == "?");
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 100 Go\r\n\r\nHTTP/1.0 399\r") == "up");
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 103 Early\nLocation: /x\n\nHTTP/1.1 204\n") == "up");
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 400 Bad") == "HTTP 400");
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 2000") == "the reply is not HTTP");
  CHECK(verdict(parsed("http://h"), "S") == "the reply is not HTTP");
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 307 Go\r\nA: b\r\nlocation:  /x \r\n") == "HTTP 307 to /x");
  CHECK(verdict(parsed("http://h"), "HTTP/1.1 302 Go\r\nA: b", true) == "HTTP 302 to ");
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

TEST_CASE("headers stay with their port and their TLS, and a password also follows a redirect into TLS") {
  const auto sent_on = [](Str from, const char* to) -> std::string {
    Target target = parsed(from);
    const FixedText<64> url(to, {});
    if (const char* reason = follow_redirect(url, true, target)) return reason;
    return std::string(target.sends_headers ? "headers " : "") + (target.userinfo.empty() ? "" : "password");
  };
  CHECK(sent_on("http://u:p@h/", "http://H:80/x") == "headers password");
  CHECK(sent_on("http://u:p@h/", "http://h:81/") == "");
  CHECK(sent_on("http://u:p@h/", "https://h/") == "password");
  CHECK(sent_on("https://u:p@h:81/", "http://h:81/") == "");
  CHECK(sent_on("https://u:p@h/", "https://h:81/") == "");
  CHECK(sent_on("http://u:p@h/", "http://other/") == "that is another host");
  CHECK(sent_on("http://u:p@h/", "exec:true") == "it names no HTTP URL");
}

TEST_CASE("PostgreSQL is told the user and the database, and no password") {
  CHECK(request_to("postgres://a%40b:secret@db/app?password=secret") ==
        "\0\0\0\x1f\0\3\0\0user\0a@b\0database\0app\0\0"s);
  CHECK(request_to("postgres://db/") == "\0\0\0\x17\0\3\0\0user\0postgres\0\0"s);
  CHECK(request_to("postgres://db/a@b") == "\0\0\0\x24\0\3\0\0user\0postgres\0database\0a@b\0\0"s);
}

TEST_CASE("Redis is sent the URL's password, decoded, before the PING") {
  const std::string ping = "*1\r\n$4\r\nPING\r\n";
  for (const char* url : {"redis://db/1", "redis://u:@db"}) CHECK(request_to(url) == ping);
  for (const char* url :
       {"redis://:p%0D%0A@db", "redis://p%0D%0A@db", "redis://default:p%0D%0A@db", "redis://db?password=p%0D%0A"}) {
    CHECK(request_to(url) == "*2\r\n$4\r\nAUTH\r\n$3\r\np\r\n\r\n" + ping);
  }
  for (const char* url : {"redis://u:p:q@db/1", "redis://db?username=u&password=p:q"}) {
    CHECK(request_to(url) == "*3\r\n$4\r\nAUTH\r\n$1\r\nu\r\n$3\r\np:q\r\n" + ping);
  }
}

TEST_CASE("with a password, Redis is up once it has taken that and answers") {
  const Target redis = parsed("redis://:secret@db");
  CHECK(verdict(redis, "+OK\r\n") == "?");
  CHECK(verdict(redis, "+OK\r\n+PONG\r\n") == "up");
  CHECK(verdict(redis, "+OK\r\n-LOADING wait\r\n") == "not ready: LOADING wait");
  CHECK(verdict(redis, "+OK\r\n-NOAUTH no\r\n") == "not ready: NOAUTH no");
  CHECK(verdict(redis, "-ERR Client sent AUTH, but no password is set\r\n+PONG\r\n") == "up");
  for (const char* refusal : {"-WRONGPASS no\r\n+PONG\r\n", "-ERR invalid password\r\n"}) {
    CHECK(verdict(redis, refusal).starts_with("wrong password"));
  }
  CHECK(verdict(redis, "-ERR unknown command `AUTH`, with args beginning with: `secret`\r\n") ==
        "not ready: ERR unknown command");
  CHECK(verdict(redis, "+OK\r\n", true) == "the reply is not Redis's");
}

TEST_CASE("PostgreSQL is up unless it takes no clients at all") {
  CHECK(verdict(parsed("postgres://h"), "R\0\0\0"s) == "?");
  CHECK(verdict(parsed("postgres://h"), "R\0\0\0\x08"s) == "up");
  CHECK(verdict(parsed("postgres://h"), postgres_error("C53300\0Mtoo many clients\0"s)) == "up");
  CHECK(verdict(parsed("postgres://h"), postgres_error("C57P03\0Mnot now\0Dwhy\0"s)) == "not ready: not now (why)");
  CHECK(verdict(parsed("postgres://h"), "Ecould not fork: why\n\0"s, true) == "not ready: could not fork: why");
  for (const char* other : {"RFB 003.008\n", "ERROR\r\n", "HTTP/1.1 400", "R"}) {
    CHECK(verdict(parsed("postgres://h"), other, true) == "the reply is not PostgreSQL's");
  }
}

TEST_CASE("Redis is up if it answers, or asks who is there") {
  CHECK(verdict(parsed("redis://h"), "+PON") == "?");
  CHECK(verdict(parsed("redis://h"), "+PONG\r\n") == "up");
  for (const char* doubt : {"-NOAUTH Authentication required.\r\n", "-NOPERM no ping\r\n"}) {
    CHECK(verdict(parsed("redis://h"), doubt).starts_with("up, but it may still be loading"));
  }
  CHECK(verdict(parsed("redis://h"), "-MASTERDOWN Link is down\r\n") == "not ready: MASTERDOWN Link is down");
  for (const char* other : {"\r-LOADING\r\n", " +PONG\r\n", "+OK POP3 ready\r\n", "*1\r\n", "220 mail"}) {
    CHECK(verdict(parsed("redis://h"), other) == "the reply is not Redis's");
  }
}

TEST_CASE("MySQL is up once it has answered a whole login, in which it is told nothing of the URL") {
  const auto packet = [](char number, const std::string& content) {
    return static_cast<char>(content.size()) + "\0\0"s + number + content;
  };
  const HttpOptions options;
  const Target target = parsed("mysql://app:hunter2@db/shop", options);
  const std::string greeting = packet(0,
                                      "\x0a"
                                      "11.4");
  const std::string denied = "\xff\x15\x04#28000Access denied";
  CHECK(request_to("mysql://app:hunter2@db/shop") == request_to("mysql://other"));
  CHECK(verdict(target, greeting) == "?");
  CHECK(verdict(target, greeting, true) == "the server closed the connection before it had answered a login");
  CHECK(verdict(target, greeting + packet(2, denied)) == "up");
  CHECK(verdict(target, greeting + packet(2, "\xff\x10\x04#08004Too many")) == "not ready: Too many");
  CHECK(verdict(target, packet(0, "\xff\x69\x04Host is blocked")) == "not ready: Host is blocked");
  CHECK(verdict(target, "-ERR unknown command") == "the reply is not MySQL's");

  ServerReply switched;
  CHECK_FALSE(switched.take(target, greeting + packet(2,
                                                      "\xfe"
                                                      "caching_sha2_password")));
  CHECK(switched.answer() == packet(3, ""));
  CHECK(switched.take(target, packet(4, denied)).value_or(ProbeResult{}).is_met());
  CHECK(switched.answer() == "");
}
