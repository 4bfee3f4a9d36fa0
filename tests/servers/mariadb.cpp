// mysql:// against Debian's MariaDB.
#include "process/servers.h"

using namespace support;

TEST_SUITE_BEGIN("mariadb");

// MariaDB opens its port before it takes clients, but lets them wait in the queue, and turns none away.
TEST_CASE("a client that is started the moment the wait ends gets its answer, from a server that was still starting") {
  const Container container("podinit --pause");
  const std::string options = " --no-defaults --user=root --datadir=$PWD/data --innodb-log-file-size=4M";
  const Outcome installed =
      container.exec("mariadb-install-db" + options + " --auth-root-authentication-method=normal");
  REQUIRE_MESSAGE(installed.status == 0, installed.output);
  Child wait = container.enter(
      "podinit --wait-for 'mysql://root:hunter2@localhost/mysql?charset=utf8' --wait-for jdbc:mariadb://127.0.0.1:3306 "
      "mariadb --no-defaults -h 127.0.0.1 -u root -Ne 'select 6*7'");
  wait.await("mysql://localhost/mysql: connection refused");
  const Child server = container.enter("/usr/sbin/mariadbd" + options + " --socket=$PWD/socket --log-error=log");
  CHECK(wait.finish() == 0);
  CHECK_HAS(wait.output(), "42\n");
  CHECK_LACKS(wait.output(), "hunter2");
}
