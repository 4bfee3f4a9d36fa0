// redis:// against Debian's Redis.
#include "process/servers.h"

using namespace support;

namespace {

class Redis : public Container {
 public:
  explicit Redis(const std::string& options = "") : Container("podinit redis-server --dir . " + options) {}

  [[nodiscard]] Outcome probe(const std::string& url = "redis://localhost") const {
    return exec("podinit --wait-timeout 1 --probe " + url);
  }
  void await_reason(const std::string& words) const {
    await_true("podinit says: " + words, [&] { return has(probe().output, words); });
  }
  void await_up() const { await_success("podinit --probe redis://localhost"); }
  void fill() const { REQUIRE(exec("seq 2000 | sed 's/.*/set key& &/' | redis-cli && redis-cli save").status == 0); }
};

// For the next server to load.
void leave_data() {
  const Redis first;
  first.await_up();
  first.fill();
}

}  // namespace

TEST_SUITE_BEGIN("redis");

TEST_CASE("a wait lasts while the data is loaded, though the port is open") {
  leave_data();
  const Redis redis("--key-load-delay 1500 --loading-process-events-interval-bytes 1024");
  Child wait = redis.enter("podinit --wait-for redis://localhost/0 redis-cli dbsize");
  CHECK(wait.finish() == 0);
  CHECK_HAS(wait.output(), "not ready: LOADING Redis is loading the dataset in memory");
  CHECK_HAS(wait.output(), "2000\n");
}

TEST_CASE("a replica that serves no clients is not ready") {
  const Redis redis("--replicaof 127.0.0.1 1 --replica-serve-stale-data no");
  redis.await_reason("not ready: MASTERDOWN");
}

TEST_CASE("a server that is shutting down is not ready") {
  const Redis redis("--rdb-key-save-delay 0");
  redis.await_up();
  redis.fill();
  const Child stop = redis.enter("redis-cli config set rdb-key-save-delay 1000000; redis-cli shutdown save");
  redis.await_reason("no reply in time");
}

TEST_CASE("behind a password too, a wait lasts while the data is loaded") {
  leave_data();
  const Redis redis("--requirepass 'hun@ter/2' --key-load-delay 1500 --loading-process-events-interval-bytes 1024");
  Child wait = redis.enter("podinit --wait-for redis://:hun%40ter%2F2@localhost redis-cli -a hun@ter/2 dbsize");
  CHECK(wait.finish() == 0);
  CHECK_HAS(wait.output(), "redis://localhost: not ready: LOADING");
  CHECK_HAS(wait.output(), "2000\n");
}

TEST_CASE("the URL's user and password have to be right") {
  const Redis redis("--requirepass hunter2 --user app on '>letmein' +ping");
  redis.await_up();
  for (const std::string url : {":hunter2@localhost", "hunter2@localhost/2", "default:hunter2@localhost",
                                "app:letmein@localhost", "localhost?password=hunter2"}) {
    const Outcome outcome = redis.probe("redis://" + url);
    CHECK_MESSAGE((outcome.status == 0 && outcome.output.empty()), url, ": ", outcome.output);
  }
  for (const std::string login : {":letmein", "app:hunter2", "nobody:hunter2"}) {
    check_one_line(redis.probe("redis://" + login + "@localhost"), 1, {" redis://localhost: wrong password"});
  }
  check_one_line(redis.probe(), 0, {"may still be loading", "the password in the URL"});
  check_one_line(redis.probe("redis://me:hunter2@localhost:81/2"), 1, {" redis://localhost:81/2: connection refused"});
  check_one_line(redis.probe("postgres://localhost:6379"), 1, {"no reply in time"});
}

TEST_CASE("a server that needs no password is up with one, and one that quotes it does not get it logged") {
  const Redis open;
  open.await_up();
  CHECK(open.probe("redis://:hunter2@localhost").status == 0);
  const Redis quoting("--rename-command AUTH LOGIN");
  quoting.await_up();
  check_one_line(quoting.probe("redis://:hunter2@localhost"), 1, {"not ready: ERR unknown command\n"});
}

TEST_CASE("rediss:// sends the password only to a server whose certificate is good") {
  must("bash $TEST_SOURCE/tests/servers/make-certificates");
  const Redis redis(
      "--port 0 --tls-port 6379 --tls-cert-file good.pem --tls-key-file good.pem --tls-auth-clients no "
      "--requirepass hunter2");
  const auto probe = [&](const std::string& bundle, const std::string& url) {
    return redis.exec("SSL_CERT_FILE=" + bundle + " podinit-tls --probe " + url);
  };
  redis.await_true("it is up", [&] { return probe("ca.crt", "rediss://:hunter2@localhost").status == 0; });
  check_one_line(probe("stranger.crt", "rediss://:wrong@localhost"), 1, {"unknown issuer"});
  CHECK(redis.exec("redis-cli --tls --insecure --no-auth-warning -a hunter2 acl log").output == "\n");
  check_one_line(probe("ca.crt", "rediss://:wrong@localhost"), 1, {"wrong password"});
  CHECK(probe("stranger.crt", "rediss+insecure://:hunter2@localhost").status == 0);
  CHECK(probe("ca.crt", "redis://:hunter2@localhost?tls=true").status == 0);
  CHECK(probe("ca.crt", "valkey://:hunter2@localhost?ssl=true").status == 0);
}

TEST_CASE("another program on the port is no Redis") {
  const std::string command = "podinit --probe redis://127.0.0.1:81";
  check_one_line(run_as_init(command, nginx("listen 127.0.0.1:81;")), 1, {"the reply is not Redis's"});
  write_file("reply", "-\x1b[2J");
  check_one_line(run_as_init(command, "mock endless 81"), 1, {"not ready: \\x1b[2Jxxx"});
}
