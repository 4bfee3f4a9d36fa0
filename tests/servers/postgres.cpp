// postgres:// against Debian's PostgreSQL, with pg_isready as the judge.
#include "process/servers.h"

using namespace support;

namespace {

// A container with a new cluster, which is not started yet.
class Cluster : public Container {
 public:
  explicit Cluster(const std::string& authentication = "trust") : Container("podinit --pause") {
    write_file("password", "hunter2\n");
    run_tool("initdb --no-sync -U postgres --pwfile password -A " + authentication + " -D data");
  }

  void run_tool(const std::string& command) const {
    const Outcome outcome = exec(tool(command));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output);
  }

  void start(const std::string& settings = "") const {
    write_file("data/postgresql.auto.conf",
               "fsync = off\nlc_messages = C\nunix_socket_directories = '..'\n" + settings);
    run_tool("pg_ctl -W -D data -l log start");
  }

  // Waits until pg_isready gives that status, and podinit these words.
  void await_verdict(int status, const std::string& words = "") const {
    await_true("podinit and pg_isready agree on: " + words, [&] {
      const Outcome outcome = exec("podinit --probe postgres://localhost");
      return outcome.status == (status == 0 ? 0 : 1) && has(outcome.output, words) &&
             exec(tool("pg_isready -h localhost -U postgres")).status == status;
    });
  }

  static std::string tool(const std::string& command) {
    return as_nobody + std::string("$(ls -d /usr/lib/postgresql/*/bin | tail -n 1)/") + command;
  }
};

}  // namespace

TEST_SUITE_BEGIN("postgres");

TEST_CASE("a wait lasts through the start-up, though the port is open") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Cluster cluster;
  cluster.await_verdict(2, "connection refused");
  write_file("data/recovery.signal", "");
  cluster.start("restore_command = 'until [ -e ../go ]; do sleep 0.05; done; false'");
  cluster.await_verdict(1, "not ready: the database system is starting up");
  CHECK(cluster.exec("podinit --probe localhost:5432").status == 0);
  Child wait = cluster.enter("podinit --wait-for postgres://localhost " +
                             Cluster::tool("psql -h localhost -U postgres -Atc 'select 6*7'"));
  wait.await("starting up");
  open_gate();
  CHECK(wait.finish() == 0);
  CHECK_HAS(wait.output(), "42\n");
}

TEST_CASE("a standby that takes no clients is not ready") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Cluster cluster;
  write_file("data/standby.signal", "");
  cluster.start("hot_standby = off");
  cluster.await_verdict(1, "not accepting connections (Hot standby mode is disabled.)");
}

TEST_CASE("a probe leaves no error in the server's log, and a server that is shutting down is not ready") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Cluster cluster;
  cluster.start();
  cluster.await_verdict(0);
  write_file("log", "");
  CHECK(cluster.exec("for i in $(seq 20); do podinit --probe postgres://localhost || exit; done").status == 0);
  CHECK_LACKS(read_file("log"), "client");
  Child session = cluster.enter(Cluster::tool("psql -h localhost -U postgres -At"));
  session.type("select 6*7;\n");
  session.await("42");
  cluster.run_tool("pg_ctl -W -D data -m smart stop");
  cluster.await_verdict(1, "not ready: the database system is shutting down");
}

TEST_CASE("a URL from DATABASE_URL works, and its password is neither sent nor logged") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Cluster cluster("scram-sha-256");
  const std::string here = must("printf %s $PWD");
  const std::vector<std::string> urls{
      "postgres://postgres:hunter2@localhost:5432/postgres?sslmode=prefer&application_name=a@b",
      "postgresql://nobody:hun,ter2#?@127.0.0.1/none?options=-c%20a=b,c&password=hunter2",
      "postgresql+psycopg2://postgres:hunter2@/postgres?host=" + here};
  for (const std::string& url : urls) {
    const Outcome outcome = cluster.exec("PODINIT_WAIT_FOR=" + shell_quote(url) +
                                         " podinit -vv --termination-log message --wait-timeout 0");
    CHECK_MESSAGE(outcome.status == 124, outcome.output);
    CHECK_LACKS(outcome.output + read_file("message"), "ter2");
  }
  cluster.start();
  cluster.await_verdict(0);
  for (const std::string& url : urls) CHECK(cluster.exec("podinit --probe " + shell_quote(url)).output == "");
  CHECK_LACKS(read_file("log"), "authentication failed");
  check_one_line(cluster.exec("podinit --probe redis://localhost:5432"), 1, {"closed with no reply"});
}

TEST_CASE("a URL leads to the server where it does so for libpq") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const Cluster cluster;
  cluster.start();
  cluster.await_verdict(0);
  for (const auto& [url, is_up] : {std::pair{"postgres://localhost:/postgres", true},
                                   {"postgres://localhost/a@b", true},
                                   {"postgres://127.0.0.2/a@localhost", false},
                                   {"postgres://none.invalid/app?hostaddr=127.0.0.1", true},
                                   {"postgres://localhost/app?hostaddr=127.0.0.2", false},
                                   {"postgres://u:a#b?c@localhost/app", true},
                                   {"postgres://localhost:81,127.0.0.1/app", true},
                                   {"postgres://localhost:81,127.0.0.2/app", false},
                                   {"postgres:///app?host=127.0.0.2,localhost&port=81,5432", true},
                                   {"postgres://localhost/app?port=5432&port=81", false}}) {
    const std::string word = shell_quote(url);
    CAPTURE(word);
    CHECK(cluster.exec("podinit --probe " + word).status == (is_up ? 0 : 1));
    CHECK(cluster.exec(Cluster::tool("pg_isready -U postgres -d " + word)).status == (is_up ? 0 : 2));
  }
  CHECK(cluster.exec("podinit --probe 'jdbc:postgresql://localhost/app?user=u&password=p'").status == 0);
}

TEST_CASE("another program on the port is no PostgreSQL") {
  const std::string command = "podinit --wait-timeout 2 --probe postgres://127.0.0.1:81";
  check_one_line(run_as_init(command, nginx("listen 127.0.0.1:81;")), 1, {"the reply is not PostgreSQL's"});
  check_one_line(run_as_init(command, "mock mute 81"), 1, {"no reply in time"});
  write_file("reply", std::string("E\0\0\x70\0M", 6));
  check_one_line(run_as_init(command, "mock endless 81"), 1, {"not ready: xxx"});
}
