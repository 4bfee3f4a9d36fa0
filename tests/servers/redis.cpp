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

}  // namespace

TEST_SUITE_BEGIN("redis");

TEST_CASE("a wait lasts while the data is loaded, though the port is open") {
  {
    const Redis first;
    first.await_up();
    first.fill();
  }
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

TEST_CASE("a server that asks for a password is up, and is sent none") {
  const Redis redis("--requirepass hunter2");
  redis.await_up();
  CHECK(redis.probe("redis://:wrong@localhost:6379/2").status == 0);
  CHECK(redis.exec("redis-cli --no-auth-warning -a hunter2 acl log").output == "\n");
  check_one_line(redis.probe("redis://me:hunter2@localhost:81/2"), 1, {" redis://localhost:81/2: connection refused"});
  check_one_line(redis.probe("postgres://localhost:6379"), 1, {"no reply in time"});
}

TEST_CASE("another program on the port is no Redis") {
  const std::string command = "podinit --probe redis://127.0.0.1:81";
  check_one_line(run_as_init(command, nginx("listen 127.0.0.1:81;")), 1, {"the reply is not Redis's"});
  write_file("reply", "-\x1b[2J");
  check_one_line(run_as_init(command, "mock endless 81"), 1, {"not ready: \\x1b[2Jxxx"});
}
