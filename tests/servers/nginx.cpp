// http:// against Debian's nginx.
#include "process/servers.h"

using namespace support;

TEST_SUITE_BEGIN("nginx");

TEST_CASE("a wait lasts while nginx starts, and then while the app behind it does") {
  Container container = start_waiting("http://localhost/health --http-header 'Host: shop.test'", "connection refused");
  const Outcome started = container.exec(nginx(
      "listen 127.0.0.1:80; if ($host != shop.test) { return 200; } location / { proxy_pass http://127.0.0.1:81; }"));
  REQUIRE_MESSAGE(started.status == 0, started.output);
  container.await("HTTP 502");
  CHECK_LACKS(container.output(), "ran\n");
  check_runs_after(container, "touch health; busybox httpd -p 127.0.0.1:81");
}
