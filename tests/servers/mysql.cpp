// mysql:// against Debian's MariaDB and conda-forge's MySQL.
#include "process/servers.h"

using namespace support;

namespace {

const std::string options = " --no-defaults --user=root --datadir=$PWD/data";
const std::string mariadb_options = options + " --innodb-log-file-size=4M";
const std::string listening = " --socket=$PWD/socket --log-error=$PWD/log --performance-schema=ON";
const std::string client = "mariadb --no-defaults -N ";

// A server counts connection errors only for an address that has a name, and is not loopback.
class Host {
 public:
  Host() : container_("podinit --pause") {
    container_.await_idle();
    write_file("hosts", "127.0.0.1 localhost\n192.0.2.7 app\n192.0.2.7 both\n192.0.2.8 both\n");
    succeed(
        "ip address add 192.0.2.7/32 dev lo && ip address add 192.0.2.8/32 dev lo && mount --bind hosts /etc/hosts");
  }

  std::string succeed(const std::string& command) const {  // NOLINT(modernize-use-nodiscard): often run for its effect
    const Outcome outcome = container_.exec(command);
    REQUIRE_MESSAGE(outcome.status == 0, command, "\n", outcome.output, read_file("log"));
    return outcome.output;
  }
  std::string ask(const std::string& query) const {  // NOLINT(modernize-use-nodiscard): the same
    return succeed(client + "-S socket -u root -e " + shell_quote(query));
  }
  [[nodiscard]] Child serve(const std::string& server) const {
    Child started = container_.enter("exec " + server + listening);
    container_.await_success(client + "-S socket -u root -e 'select 1'");
    ask("CREATE USER shop IDENTIFIED BY 'hunter2'");
    return started;
  }
  void install_mariadb() const {
    succeed("mariadb-install-db" + mariadb_options + " --skip-test-db --auth-root-authentication-method=normal");
  }
  [[nodiscard]] Child serve_mariadb() const {
    install_mariadb();
    return serve("/usr/sbin/mariadbd" + mariadb_options);
  }
  void probe(int times, const std::string& url) const {
    CHECK(succeed("for n in $(seq " + std::to_string(times) + "); do podinit --probe " + url + " || exit; done") == "");
  }
  // The count of a host is reset by a login, so it is read first.
  void check_unharmed() const {
    CHECK(ask("SELECT MAX(SUM_CONNECT_ERRORS), MAX(COUNT_HANDSHAKE_ERRORS) FROM performance_schema.host_cache") ==
          "0\t0\n");
    CHECK(succeed(client + "-h app -u shop -phunter2 -e 'select 6*7'") == "42\n");
  }
  [[nodiscard]] const Container& container() const { return container_; }

 private:
  Container container_;
};

}  // namespace

TEST_SUITE_BEGIN("mysql");

TEST_CASE("after 1,000 probes the app still logs in to MariaDB, which has counted no connection error") {
  const Host host;
  const Child server = host.serve_mariadb();
  host.ask("SET GLOBAL max_password_errors = 3");
  host.probe(1000, "mysql://shop:hunter2@app/shop");
  host.probe(50, "mariadb://both");
  host.probe(1, "mysql://localhost/shop?socket=$PWD/socket");
  host.check_unharmed();
  CHECK_LACKS(read_file("log"), "Aborted");

  // This shows that the server does count here: bare connections block the host, and the probe then says so.
  host.succeed("for n in $(seq 110); do podinit --probe app:3306; done");
  host.container().await_success("podinit --probe mysql://app 2>&1 | grep -q 'not ready: .*is blocked'");
}

TEST_CASE("MariaDB counts no error either where it offers the probe ed25519, or lets it in as an anonymous user") {
  const Host host;
  const Child server = host.serve_mariadb();
  host.ask("INSTALL SONAME 'auth_ed25519'; CREATE USER podinit IDENTIFIED VIA ed25519 USING PASSWORD('x')");
  host.probe(20, "mysql://both");
  host.ask("DROP USER podinit; CREATE USER ''@'%'");
  CHECK(host.ask("SELECT MAX(COUNT_HANDSHAKE_ERRORS) FROM performance_schema.host_cache") == "0\n");
  host.probe(20, "mysql://app");
  host.check_unharmed();
  CHECK_LACKS(read_file("log"), "Aborted");
}

TEST_CASE("a frozen MariaDB is down, and holds the attempts that gave up on it against nobody") {
  const Host host;
  const Child server = host.serve_mariadb();
  const pid_t pid = await_process(host.container(), "/usr/sbin/mariadbd");
  REQUIRE(kill(pid, SIGSTOP) == 0);
  await_state(pid, 'T');
  const Outcome frozen =
      host.container().exec("for n in $(seq 20); do podinit --wait-timeout 0.2 --probe mysql://app & done; wait");
  CHECK(occurrences(frozen.output, "no reply in time") == 20);
  REQUIRE(kill(pid, SIGCONT) == 0);
  host.probe(1, "mysql://app");
  host.check_unharmed();
}

TEST_CASE("after 1,000 probes the app still logs in to MySQL, with whichever method it offers the probe") {
  const char* mysqld = std::getenv("TEST_MYSQLD");
  SKIP_UNLESS(mysqld != nullptr, "TEST_MYSQLD does not name MySQL's server");
  const Host host;
  host.succeed(mysqld + options + " --initialize-insecure --innodb-redo-log-capacity=8M");
  const Child server = host.serve(mysqld + options + " --mysqlx=OFF");
  host.probe(1000, "mysql://shop:hunter2@app/shop");
  for (const std::string method : {"caching_sha2_password", "sha256_password"}) {
    host.ask("DROP USER IF EXISTS podinit; CREATE USER podinit IDENTIFIED WITH " + method + " BY 'x'");
    host.probe(20, "mysql://both");
  }
  host.check_unharmed();
}

// MariaDB opens its port before it runs that file.
TEST_CASE("a wait lasts through a slow --init-file, and a client that starts the moment it ends gets its answer") {
  const Host host;
  host.install_mariadb();
  write_file("init.sql", "DO SLEEP(4);\nDO SLEEP(4);\nCREATE DATABASE filled;\n");  // one ends after 5 s at most
  Child wait = host.container().enter(
      "podinit --wait-for 'mysql://root:hunter2@localhost/mysql?charset=utf8' --wait-for "
      "jdbc:mariadb://127.0.0.1:3306 " +
      client + "-h 127.0.0.1 -u root -e 'select 6*7' filled");
  wait.await("mysql://localhost/mysql: connection refused");
  const Child server =
      host.container().enter("/usr/sbin/mariadbd" + mariadb_options + listening + " --init-file=$PWD/init.sql");
  CHECK(wait.finish() == 0);
  CHECK_ORDER(wait.output(), "no reply in time", "42\n");
  CHECK_LACKS(wait.output(), "hunter2");
}
