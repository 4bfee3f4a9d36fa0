// --wait-for and name lookups. Each container has its own resolv.conf and hosts.
#include "process/hold.h"
#include "process/servers.h"

using namespace support;

namespace {

// Shell code.
std::string resolver(const std::string& options = "", const std::string& hosts = "") {
  write_file("resolv.conf", "nameserver 127.0.0.1\n" + options + "\n");
  write_file("hosts", hosts);
  return "mount --bind resolv.conf /etc/resolv.conf && mount --bind hosts /etc/hosts || exit 99\n";
}

// Shell code that starts dnsmasq, and returns once it serves `records`, which are in the form of /etc/hosts.
std::string dnsmasq(const std::string& records) {
  write_file("records", records);
  return "dnsmasq -d -C /dev/null --no-resolv --no-hosts --addn-hosts=$PWD/records --local=/#/ --bind-interfaces "
         "--listen-address=127.0.0.1 2>dnsmasq.log &\n"
         "until grep -qs 'read .*records' dnsmasq.log; do sleep 0.01; done; rm dnsmasq.log\n";
}

void change_records(const Container& container, const std::string& records) {
  write_file("records", records);
  REQUIRE(kill(await_process(container, "dnsmasq"), SIGHUP) == 0);
}

void await_query() {
  eventually("a query has come", [] { return !read_file("requests").empty(); });
}

}  // namespace

TEST_SUITE_BEGIN("waiting for names");

TEST_CASE("a name that appears late is noticed") {
  Container container = start_waiting("dns://db.test", "no such host", resolver() + dnsmasq(""));
  change_records(container, "127.0.0.1 db.test\n");
  check_ran(container);
}

TEST_CASE("a name is looked up afresh for each attempt") {
  Container container =
      start_waiting("db.test:81", "connection refused", resolver() + dnsmasq("127.0.0.2 db.test\n") + "mock close 81");
  change_records(container, "127.0.0.1 db.test\n");
  check_ran(container);
}

TEST_CASE("search domains, ndots and /etc/hosts apply") {
  const std::string first = resolver("search shop.svc.test svc.test\noptions ndots:5", "127.0.0.1 listed\n") +
                            dnsmasq("127.0.0.1 db.shop.svc.test\n");
  for (const char* target : {"dns://db", "dns://db.shop", "dns://db.shop.svc.test.", "dns://listed"}) {
    check_answers(target, first);
  }
}

TEST_CASE("every address of a name is tried") {
  const std::string records = "::1 db.test\n127.0.0.3 db.test\n127.0.0.2 db.test\n127.0.0.1 db.test\n";
  write_file("reply", "HTTP/1.0 200 OK\r\n\r\n");
  check_answers("db.test:81", resolver() + dnsmasq(records) + "mock close 81");
  check_answers("http://db.test:81/", resolver() + dnsmasq(records) + "mock reply 81");
}

TEST_CASE("a name with an IPv6 address alone is reached") {
  SKIP_UNLESS(has(output_of("cat /proc/net/if_inet6"), "lo"), "it needs IPv6");
  check_answers("http://db.test/", resolver() + dnsmasq("::1 db.test\n") + nginx("listen [::1]:80; return 200;"));
}

TEST_CASE("a name server that never answers is the reason given") {
  Container container =
      start_waiting("dns://db.test", "name lookup", resolver("options timeout:1 attempts:1") + "mock udp 53");
  CHECK_LACKS(container.output(), "no such host");
  CHECK(container.stop() == 143);
}

TEST_CASE("a lookup that hangs holds up no stop, ctl or other target") {
  Container container("podinit --control --wait-for db.test:81 --wait-for 127.0.0.1:82 echo ran", {},
                      resolver("options timeout:60 attempts:5") + "mock udp 53");
  await_query();
  container.await("connection refused");
  CHECK(state_of(container) == "waiting");
  CHECK(container.stop() == 143);
  // An attempt that had run to its limit would have been reported.
  CHECK_LACKS(container.output(), "name lookup");
}

TEST_CASE("--wait-timeout inside a lookup names the lookup") {
  const Outcome outcome =
      run_as_init("podinit --wait-for db.test:81 --wait-timeout 300ms", resolver("options timeout:60") + "mock udp 53");
  CHECK(outcome.status == 124);
  CHECK_HAS(outcome.output, "db.test:81");
  CHECK_HAS(outcome.output, "name lookup");
}
