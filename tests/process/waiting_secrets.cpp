// The secrets in targets and headers reach their server, and nothing else.
#include "process/hold.h"
#include "process/servers.h"
#include "support/secrets.h"

using namespace support;

namespace {

// After the wait has failed. Where the options are refused, there is only that message and the termination log.
std::string all_told(const std::string& options, const std::string& variable) {
  write_file("message", "");
  const std::string script = "podinit -vv --termination-log message --hold failure --wait-timeout 0 " + options +
                             " true 2>&1 & until ! kill -0 $! 2>/dev/null || podinit ctl status 2>/dev/null | grep -q "
                             "'^state: *held'; do :; done; podinit ctl status; podinit ctl status --json; "
                             "cat /proc/$!/cmdline; podinit ctl continue; wait";
  const Outcome outcome = run_as_init(sh(script), "mock reply 81; export PODINIT_WAIT_FOR=" + shell_quote(variable));
  CHECK_HAS(outcome.output, "podinit: ");
  return outcome.output + read_file("message");
}

}  // namespace

TEST_SUITE_BEGIN("waiting with secrets");

TEST_CASE("podinit's own entries in /proc show where it waits, and no secret") {
  write_file("reply", "HTTP/1.1 503 Busy\r\n\r\n");
  const Container container = start_waiting(
      "'http://me:hunter2@127.0.0.1:81/up?key=hunter2' --http-header='X-Key: hunter2' --wait-for=redis://:hunter2@db",
      "HTTP 503", "mock reply 81");
  const std::string line = read_file("/proc/" + std::to_string(container.pid()) + "/cmdline");
  for (const char* part : {"http://127.0.0.1:81/up ", "--http-header=X-Key: ", "--wait-for=redis://db ", "echo"}) {
    CHECK_HAS(line, part);
  }
  CHECK_LACKS(line, "hunter2");
  for (const char* part : {"GET /up?key=hunter2 ", "Basic bWU6aHVudGVyMg==\r\n", "\r\nX-Key: hunter2\r\n"}) {
    CHECK_HAS(read_file("requests"), part);
  }
}

TEST_CASE("a marker in a password, a query or a header is in no log, status, termination message or command line") {
  write_file("reply", "HTTP/1.1 302 Found\r\nLocation: #again\r\n\r\n");
  for (unsigned seed = 0; seed < 60; ++seed) {
    Planter plant(seed);
    const std::string url = plant.url("127.0.0.1");
    CAPTURE(url);
    const std::string options = seed % 2 == 0   ? "--wait-for /none --wait-for " + shell_quote(url)
                                : seed % 4 == 1 ? "--http-header " + shell_quote(plant.header())
                                                : "";
    CHECK_LACKS(all_told(options, "/none," + url), Planter::marker);
  }
}

TEST_CASE("a URL that has strayed from its option keeps its secret") {
  const std::string url = "postgres://u:hunter2@db/app";
  for (const std::string& arguments :
       {"'--wait-for " + url + "'", "--wait-for /tmp " + url, "--wait-timeout " + url,
        std::string("'--http-header X-Key: hunter2'"), std::string("--http-header X-Key: hunter2")}) {
    const Outcome outcome = run_as_init("podinit " + arguments);
    CHECK(outcome.status >= 125);
    CHECK_LACKS(outcome.output, "hunter2");
  }
}
