// URLs whose port alone decides.
#include "process/servers.h"

using namespace support;

TEST_SUITE_BEGIN("waiting for URLs");

TEST_CASE("each scheme is up when its own port accepts a connection, and is sent nothing") {
  for (const auto& [url, port] : {std::pair{"jdbc:sqlserver://localhost;password=p", "1433"},
                                  {"mongodb://localhost/?tls=true", "27017"},
                                  {"amqp://localhost", "5672"},
                                  {"amqps://localhost/%2F", "5671"},
                                  {"nats://localhost", "4222"},
                                  {"kafka://localhost", "9092"}}) {
    check_one_line(run_as_init("podinit --probe " + shell_quote(url)), 1, {"connection refused"});
    check_answers(url, std::string("mock close ") + port);
  }
  CHECK(read_file("requests") == "");
}

TEST_CASE("of a list of hosts any will do, wherever it stands") {
  for (const std::string hosts : {"localhost:81,localhost:82", "localhost:82,none.invalid,127.0.0.1:81"}) {
    check_answers("mongodb://" + hosts + "/app", "mock close 81");
    CHECK(output_of("env PODINIT_WAIT_FOR=mongodb://" + hosts + "/app podinit echo ran", "mock close 81") == "ran\n");
    check_one_line(run_as_init("podinit --probe mongodb://" + hosts), 1, {hosts + ": connection refused"});
  }
}

TEST_CASE("a host that is silent hides none that answers") {
  write_file("reply", std::string("R\0\0\0\x08\0\0\0\0", 9));
  CHECK(output_of("podinit --probe postgres://127.0.0.1:82,127.0.0.1:82,127.0.0.1:82,127.0.0.1:81",
                  "mock mute 82; mock reply 81") == "");
}

TEST_CASE("plain podinit refuses rediss://, and names the program that takes it") {
  check_options_refused("--wait-for rediss://:secret@cache", {"'rediss://cache'", "podinit-tls"});
  check_options_refused("--wait-for 'redis://:secret@cache?tls=true'", {"'redis://cache'", "podinit-tls"});
}

TEST_CASE("mysql:// is down behind a port that closes, stays silent or speaks another protocol") {
  const std::string probe = "podinit --wait-timeout 1 --probe mysql://127.0.0.1:81";
  write_file("reply", "-ERR unknown command\r\n");
  check_one_line(run_as_init(probe, "mock close 81"), 1, {"closed with no reply"});
  check_one_line(run_as_init(probe, "mock mute 81"), 1, {"no reply in time"});
  check_one_line(run_as_init(probe, "mock endless 81"), 1, {"not MySQL's"});
}

TEST_CASE("a URL that podinit would probe in the wrong place is refused with the cause") {
  check_options_refused("--wait-for mongodb+srv://u:secret@cluster.test", {"SRV"});
  check_options_refused("--wait-for 'jdbc:sqlserver://db;instanceName=X'", {"the instance's port"});
}

TEST_CASE("a PostgreSQL URL with no host follows PGHOST and PGPORT") {
  write_file("reply", std::string("R\0\0\0\x08\0\0\0\0", 9));
  check_answers("postgresql:///app", "mock reply 81; export PGHOST=127.0.0.1 PGPORT=81");
  check_answers("postgresql:///app", "mock reply $PWD/.s.PGSQL.5432; export PGHOST=$PWD");
}
