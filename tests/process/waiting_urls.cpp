// URLs whose port alone decides.
#include "process/servers.h"

using namespace support;

TEST_SUITE_BEGIN("waiting for URLs");

TEST_CASE("each scheme is up when its own port accepts a connection, and is sent nothing") {
  for (const auto& [url, port] : {std::pair{"mysql+pymysql://u:p@localhost/app", "3306"},
                                  {"jdbc:mariadb://localhost/app", "3306"},
                                  {"jdbc:sqlserver://localhost;password=p", "1433"},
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
}
