// Name lookup against a name server of the tests' own, with glibc's getent as the judge.
#include "process/outcomes.h"

using namespace support;

namespace {

struct Scene {
  std::string name;
  std::string settings;  // of resolv.conf, after a first name server on 127.0.0.1
  std::string rules;     // of that server
  std::string first{};
  std::string hosts{};
};

std::string name_server(const std::string& address, const std::string& rules) {
  return "python3 $TEST_SOURCE/tests/servers/name_server.py " + address + " " + rules + "\n";
}

// In every scene, only the right address has a server.
std::string verdicts(const Scene& scene) {
  write_file("resolv.conf", "nameserver 127.0.0.1\n" + scene.settings + "\n");
  write_file("hosts", scene.hosts);
  write_file("nsswitch.conf", "hosts: files dns\n");
  write_file("script", "for file in resolv.conf hosts nsswitch.conf; do mount --bind $file /etc/$file; done\n" +
                           name_server("127.0.0.1", scene.rules) + "mock close 81\n" + scene.first +
                           "\ngetent ahosts " + scene.name +
                           " | grep -q '^127.0.0.1 ' && echo glibc\npodinit --probe " + scene.name +
                           ":81 && echo podinit\ntrue");
  return output_of("unshare --uts sh -c 'hostname box && . ./script'");
}

void check_resolves(const Scene& scene) {
  CAPTURE(scene.settings);
  CAPTURE(scene.rules);
  CHECK(verdicts(scene) == "glibc\npodinit\n");
}

}  // namespace

TEST_SUITE_BEGIN("names");

TEST_CASE("the search list applies with ndots:0, to a dotted name, and with a dot in it") {
  check_resolves({"db", "search a.test\noptions ndots:0", "db.a.test=127.0.0.1"});
  check_resolves({"db", "search a.test\noptions ndots:0", "db=servfail/servfail db.a.test=127.0.0.1"});
  check_resolves({"db.shop", "search svc.test", "db.shop.svc.test=127.0.0.1"});
  check_resolves({"db", "search . a.test", "db.a.test=127.0.0.1"});
  check_resolves({"db", "search a.test .", "db=127.0.0.1"});
  check_resolves({"db", "search a.test.", "db.a.test=127.0.0.1"});
}

TEST_CASE("names are tried in glibc's order") {
  check_resolves({"db.shop", "search a.test", "db.shop=127.0.0.1 db.shop.a.test=127.0.0.2"});
  check_resolves({"db.shop", "search a.test\noptions ndots:5", "db.shop=127.0.0.2 db.shop.a.test=127.0.0.1"});
  check_resolves({"db.", "search a.test", "db=127.0.0.1 db.a.test=127.0.0.2"});
  check_resolves({"db", "search b.test\nsearch a.test b.test", "db.a.test=127.0.0.1 db.b.test=127.0.0.2"});
}

TEST_CASE("an empty answer or a failure for an earlier domain does not end the search") {
  for (const std::string earlier : {"empty/empty", "servfail/servfail"}) {
    check_resolves({"db", "search a.test b.test", "db.a.test=" + earlier + " db.b.test=127.0.0.1"});
  }
  for (const std::string earlier : {"refused/refused", "silent/silent"}) {
    check_resolves({"db", "search a.test\noptions timeout:1 attempts:1", "db.a.test=" + earlier + " db=127.0.0.1"});
  }
}

TEST_CASE("a good A counts, whatever becomes of the query for AAAA") {
  // With so long a timeout, the probe gives up unless the failure is taken at once.
  for (const std::string aaaa : {"nxdomain", "servfail", "refused"}) {
    check_resolves({"db.test", "options timeout:30", "db.test=127.0.0.1/" + aaaa});
  }
  check_resolves({"db.test", "options timeout:1", "db.test=127.0.0.1/silent"});
}

TEST_CASE("a server that drops every query for AAAA costs no timeout for each search domain") {
  const std::string search = "search a.test b.test c.test d.test e.test\n";
  std::string rules = "db.e.test=127.0.0.1/silent";
  for (const std::string domain : {"a", "b", "c", "d"}) rules += " db." + domain + ".test=nxdomain/silent";
  // Only getent gets the short timeout, since it waits out each.
  check_resolves({"db", search, rules, "getent() { RES_OPTIONS='timeout:1 attempts:1' command getent \"$@\"; }"});
  check_resolves({"db", search + "options no-aaaa timeout:30", rules});
}

TEST_CASE("a name with only a slow AAAA is found, unless no-aaaa is set") {
  const std::string rules = "slow-aaaa db.test=empty/::ffff:127.0.0.1";
  CHECK(verdicts({"db.test", "", rules, "getent ahosts db.test >/dev/null && echo known"}) == "known\npodinit\n");
  CHECK(verdicts({"db.test", "options no-aaaa", rules, "getent ahosts db.test"}) ==
        "podinit: db.test:81: no such host\n");
}

TEST_CASE("a reply with another id, question or source is passed over") {
  check_resolves({"db.test", "", "strays db.test=127.0.0.1"});
}

TEST_CASE("use-vc holds for the search list, for a later server and from RES_OPTIONS") {
  check_resolves({"db", "search a.test b.test", "tcp db.b.test=127.0.0.1", "export RES_OPTIONS=use-vc"});
  check_resolves({"db.test", "options use-vc", "",
                  "printf 'nameserver 127.0.0.3\\nnameserver 127.0.0.2\\noptions use-vc\\n' >resolv.conf\n" +
                      name_server("127.0.0.2", "tcp db.test=127.0.0.1")});
}

TEST_CASE("a truncated answer, and a server that takes only TCP") {
  check_resolves({"db.test", "", "db.test=big"});
  check_resolves({"db.test", "options use-vc", "tcp db.test=127.0.0.1"});
}

TEST_CASE("a search line as long as Kubernetes allows") {
  std::string line = "search";
  for (int n = 0; n < 31; ++n) line += " " + std::string(55, 'x') + std::to_string(n) + ".test";
  check_resolves({"db", line + " a.test", "db=127.0.0.2 db.a.test=127.0.0.1"});
}

TEST_CASE("the host name's domain, LOCALDOMAIN and RES_OPTIONS apply") {
  check_resolves({"db", "", "db.a.test=127.0.0.1", "hostname box.a.test"});
  check_resolves({"db", "search b.test", "db.a.test=127.0.0.1", "export LOCALDOMAIN=a.test"});
  check_resolves({"db.x", "search a.test", "db.x=127.0.0.2 db.x.a.test=127.0.0.1", "export RES_OPTIONS=ndots:2"});
}

TEST_CASE("of several name servers, one that is quick to deny, refuses or is dead hides no name") {
  check_resolves({"db.test", "nameserver 127.0.0.2", "slow db.test=127.0.0.1", name_server("127.0.0.2", "")});
  const std::string second = name_server("127.0.0.2", "slow db.test=127.0.0.1");
  check_resolves({"db.test", "nameserver 127.0.0.2", "db.test=refused/refused", second});
  check_resolves({"db.test", "nameserver 127.0.0.2\noptions timeout:1", "db.test=silent/silent", second});
}

TEST_CASE("of two name servers that disagree, the first decides, however slow it is") {
  const std::string second = name_server("127.0.0.2", "db.test=127.0.0.2 other.test=127.0.0.1");
  check_resolves({"db.test", "nameserver 127.0.0.2", "slow db.test=127.0.0.1", second});
  CHECK(verdicts({"other.test", "nameserver 127.0.0.2", "slow", second}) == "podinit: other.test:81: no such host\n");
}

TEST_CASE("a dead first name server costs one timeout, however long the search list") {
  std::string search = "search";
  std::string silence = "db=silent/silent";
  for (const std::string domain : {"a", "b", "c", "d", "e", "f"}) {
    search += " " + domain + ".test";
    silence += " db." + domain + ".test=silent/silent";
  }
  // Only getent gets the short timeout, since it waits out each.
  check_resolves({"db", "nameserver 127.0.0.2\noptions timeout:3\n" + search, silence,
                  name_server("127.0.0.2", "db.f.test=127.0.0.1") +
                      "getent() { RES_OPTIONS='timeout:1 attempts:1' command getent \"$@\"; }"});
}

TEST_CASE("/etc/hosts is read as editors leave it") {
  for (const std::string& hosts :
       {std::string("127.0.0.1 DB\n"), std::string("127.0.0.1 db"), std::string(" 127.0.0.1\tother db # note\r\n"),
        "127.0.0.1 " + std::string(200, 'x') + " " + std::string(400, 'y') + " db\n"}) {
    check_resolves({"db", "", "", "", hosts});
  }
}

TEST_CASE("a name that glibc does not resolve is down, and a failure is told from an absence") {
  CHECK(verdicts({"db", "search a.test", "db.a.test=empty", "", "# 127.0.0.1 db\n127.0.0.1 db2\n"}) ==
        "podinit: db:81: no such host\n");
  CHECK_HAS(verdicts({"db.test", "", "db.test=servfail/servfail"}), "db.test:81: the name lookup failed");
}
