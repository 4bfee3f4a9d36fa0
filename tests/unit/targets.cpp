// Which hosts and ports a target names, and how a list of them is parted.
#include "unit/parsed.h"

namespace {

// "HOST PORT" for each, or what is expected of a bad target.
std::string where(Str text) {
  Target target;
  if (const char* expected = parse_target(text, target)) return expected;
  FixedText<512> places;
  for (const Endpoint& endpoint : target.hosts()) {
    if (!places.empty()) places.add(", ");
    endpoint.add_host(places);
    places.format(" {}", {endpoint.port});
  }
  return places.c_str();
}

std::vector<std::string> items_of(const std::string& list) {
  const Parsed parsed({"podinit"}, {"PODINIT_WAIT_FOR=" + list});
  CHECK(parsed.error.view() == "");
  return {parsed.config.targets.begin(), parsed.config.targets.end()};
}

}  // namespace

TEST_CASE("a URL is split as RFC 3986 has it") {
  Target target;
  REQUIRE(parse_target("HTTP://u:p@[::1]:81/a@b?q=/?#f?", target) == nullptr);
  CHECK((target.userinfo == "u:p" && target.host() == "::1" && target.port() == 81));
  CHECK((target.path == "/a@b" && target.query == "?q=/?"));
  for (const auto& [url, place] : {std::pair{"postgres://db:/app", "db 5432"},
                                   {"http://api:/up", "api 80"},
                                   {"postgres://db/a@b", "db 5432"},
                                   {"http://u:1234/x@db/", "u 1234"},
                                   {"redis://db:6380?password=p@x", "db 6380"},
                                   {"http://d%62#@x", "db 80"},
                                   {"redis://db:1#name", "db 1"},
                                   {"postgres://db?port=1#name", "db 1"},
                                   {"redis://:p@[::1]/0", "::1 6379"},
                                   {"tcp://db:1/", "db 1"}}) {
    CHECK(where(url) == place);
  }
}

TEST_CASE("a database's password may have delimiters that leave no other reading") {
  for (const char* password : {"se@cret", "se#cret", "#1", "se?c=ret", "se/cret", "se:c,ret", "a/b@c:d?e"}) {
    CHECK(where("postgres://u:"s + password + "@db/app?password=a@secret") == "db 5432");
  }
  CHECK(where("redis://:/a@cache") == "cache 6379");
}

TEST_CASE("PostgreSQL's query names hosts and ports as it does for libpq") {
  CHECK(where("postgres://db/app?hostaddr=10.0.0.7") == "10.0.0.7 5432");
  CHECK(where("postgres://db:1/app?hostaddr=%3A%3A1&host=other") == "::1 1");
  CHECK(where("postgres://u:p@/app?host=/cloudsql/a:b&port=1") == "/cloudsql/a:b 1");
  CHECK(where("postgres://%2Frun%2Fpg/app") == "/run/pg 5432");
  CHECK(where("postgres://a:1,[::1],c:3/app") == "a 1, ::1 5432, c 3");
  CHECK(where("postgres:///app?host=a,b&port=1,") == "a 1, b 5432");
  CHECK(where("postgres://a,b?port=1&port=2&hostaddr=,10.0.0.2") == "a 2, 10.0.0.2 2");
  CHECK(where("postgresql:///app?host=a:1&host=b&host=c%3A3") == "a 1, b 5432, c 3");
  CHECK(where("postgresql:///app") == "/var/run/postgresql 5432, /tmp 5432");
  CHECK(where("postgresql://u@/app?port=1") == "/var/run/postgresql 1, /tmp 1");
  CHECK(where("postgres:///app?host=/" + std::string(95, 'x')) == "a socket path of at most 107 bytes");
}

TEST_CASE("a URL is taken as an app's configuration has it") {
  for (const auto& [url, place] : {std::pair{"mysql://u:p@db/app", "db 3306"},
                                   {"mariadb+mariadbconnector://u:p@db:1/app?ssl=true", "db 1"},
                                   {"jdbc:postgresql://db/app?user=u&password=p", "db 5432"},
                                   {"postgresql+asyncpg://u:p@db:6432/app", "db 6432"},
                                   {"jdbc:sqlserver://db;user=a@b;applicationName=My App", "db 1433"},
                                   {"jdbc:sqlserver://db;portNumber=1", "db 1"},
                                   {"sqlserver://sa:p;w@db:1?database=app", "db 1"},
                                   {"mongodb://u:p@a,b:1/app?replicaSet=r&tags=a:b,c:d", "a 27017, b 1"},
                                   {"amqp://mq", "mq 5672"},
                                   {"amqp+ssl://mq", "mq 5671"},
                                   {"valkey://cache", "cache 6379"},
                                   {"mysql://localhost/app?socket=/run/my.sock", "/run/my.sock 3306"},
                                   {"mysql+pymysql://u:p@/app?unix_socket=%2Frun%2Fmy.sock", "/run/my.sock 3306"},
                                   {"jdbc:sqlserver://db:1;instanceName=X", "db 1"},
                                   {"jdbc:sqlserver://;serverName=db;portNumber=1", "db 1"},
                                   {"amqps://u:p@mq/%2F", "mq 5671"},
                                   {"nats://token@bus", "bus 4222"},
                                   {"KAFKA://a,b", "a 9092, b 9092"},
                                   {"rediss://cache", "cache 6379"}}) {
    CHECK(where(url) == place);
  }
}

TEST_CASE("only https and rediss have TLS, and only +insecure takes any certificate") {
  using Tls = Target::Tls;
  for (const auto& [name, tls] : {std::pair{"https+x", Tls::verified},
                                  {"redis+tls", Tls::verified},
                                  {"rediss+insecure", Tls::unverified},
                                  {"http+insecure", Tls::none},
                                  {"amqps", Tls::none}}) {
    CHECK(find_scheme(name).value_or(Scheme{.tls = Tls{9}}).tls == tls);
  }
}

TEST_CASE("a Redis URL whose query asks for TLS has it") {
  const auto tls_of = [](const std::string& url) {
    Target target;
    REQUIRE(parse_target(url, target) == nullptr);
    return target.tls;
  };
  for (const char* query : {"tls=true", "ssl=True", "db=1&SSL=1", "tls", "tls={}", "ssl_cert_reqs=required"}) {
    CHECK_MESSAGE(tls_of("redis://:pw@cache?"s + query) == Target::Tls::verified, query);
  }
  for (const char* query : {"", "tls=false", "ssl=0&ssl_cert_reqs=none", "password=tls"}) {
    CHECK_MESSAGE(tls_of("redis://:pw@cache?"s + query) == Target::Tls::none, query);
  }
  CHECK(tls_of("valkeys://cache") == Target::Tls::verified);
  CHECK(tls_of("rediss://cache?ssl=false") == Target::Tls::verified);
  CHECK(tls_of("redis+insecure://cache?tls=true") == Target::Tls::unverified);
}

TEST_CASE("a malformed target is refused with its cause") {
  for (const auto& [target, cause] : {std::pair{"ftp://h:1", "or a URL of"},
                                      {"postgres+a?b://db", "or a URL of"},
                                      {"db", "HOST:PORT"},
                                      {"db:0", "a port from"},
                                      {"db:65536", "a port from"},
                                      {"postgres://db?port=x", "a port from"},
                                      {"::1:80", "in brackets"},
                                      {"[db]:1", "in brackets"},
                                      {"http://u:se/cret@h", "in a password"},
                                      {"postgres://u:secret:5432/app", "in a password"},
                                      {"mysql:///app", "a URL with a host"},
                                      {"postgres:///app?service=shop", "no service file"},
                                      {"mongodb+srv://u:p@cluster.test/app", "no SRV record"},
                                      {"jdbc:mysql+srv://cluster.test/app", "no SRV record"},
                                      {"redis+sentinel://cache/main", "no sentinel"},
                                      {"jdbc:sqlserver://db;instanceName=X", "the instance's port"},
                                      {"jdbc:postgresql://google/app?cloudSqlInstance=a:b:c", "Cloud SQL"},
                                      {"mysql://localhost/app?host=db", "not in its query"},
                                      {"redis://localhost?path=/run/redis.sock", "unix:///PATH"},
                                      {"mysql://localhost/app?socket=mysql.sock", "whole path"},
                                      {"http://a%0Db/", "a URL with a host"},
                                      {"http://h/a b", "no blank"},
                                      {"http://h/\r\nX: y", "control character"},
                                      {"redis://a,b", "one host"},
                                      {"kafka://a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q", "at most 16"},
                                      {"a:1,b:2", "repeat --wait-for"},
                                      {"postgres://db/app?sslmode=require,https://api/", "repeat --wait-for"},
                                      {"http://a/x,http://b/", "repeat --wait-for"},
                                      {"redis://a/0,b:1", "repeat --wait-for"},
                                      {"amqp://u:p@a;amqp://u:p@b", "repeat --wait-for"},
                                      {"api:8080/health", "its scheme"},
                                      {"$(DATABASE_URL)", "expanded"},
                                      {"tcp://u:pw@db:1", "no user or password"},
                                      {"dns://h:1", "no port"},
                                      {"unix://s", "/PATH"},
                                      {"exec:'a", "quote"}}) {
    const std::string said = target + ": "s + where(target);
    CHECK_MESSAGE(where(target).find(cause) != std::string::npos, said);
  }
}

TEST_CASE("a comma in a query, a password, a list of hosts or quotes does not part targets") {
  const std::vector<std::string> items{"http://a/?x=1,2",
                                       "db:1",
                                       "http://u:p,q:1,r@b/",
                                       "exec:echo 'a,b'",
                                       "postgres://u:it's@a/db",
                                       "mongodb://a:1,b:2,c:3/db",
                                       "kafka://a:9092,b:9092",
                                       "postgres://a,b",
                                       "/ready"};
  std::string list;
  for (const std::string& item : items) list += item + ",";
  CHECK(items_of(list) == items);
}

TEST_CASE("HOST:PORT after a URL is a target of its own, so that both have to be up") {
  for (const std::string url : {"mysql://db", "mysql://db:3306", "postgres://db:6379", "redis://a:6379"}) {
    CHECK(items_of(url + ",cache:6379") == std::vector<std::string>{url, "cache:6379"});
  }
  CHECK(items_of("kafka://a:9092, b:9092").size() == 2);
  CHECK(Parsed({"podinit"}, {"PODINIT_WAIT_FOR=http://a/?x,db:1,typo"})
            .error.view()
            .starts_with("PODINIT_WAIT_FOR: target 3 of its comma-separated list is bad"));
}

TEST_CASE("a piece of a list that was meant as a target is never taken for part of a URL") {
  for (const std::string list : {R"(http://a/x,"postgres://u:p@db/app")", "http://a/?x,r2dbc:postgresql://u:p@db",
                                 "redis://a?protocol=3,$(DATABASE_URL)", "mysql://db,cache:", "http://a/,typo"}) {
    CHECK(Parsed({"podinit"}, {"PODINIT_WAIT_FOR=" + list}).error.view().find("target 2 of its") != Str::npos);
  }
  CHECK(Parsed({"podinit", "--wait-for", "a:1", "redis://:p@b"}).error.view().starts_with("the command is a URL"));
}
