// The resolver's settings, the order of candidates, and /etc/hosts.
#include "unit/unit.h"
#include "wait/dns/hosts.h"
#include "wait/dns/resolver_settings.h"

namespace {

std::string remaining(Candidates& candidates) {
  std::string all;
  for (Str name; !(name = candidates.next()).empty();) all += std::string(name) + " ";
  return all;
}

std::string candidates_of(Str name, Str search, int ndots = 1) {
  Candidates candidates(name, {.search = search, .ndots = ndots});
  return remaining(candidates);
}

}  // namespace

TEST_SUITE_BEGIN("names");

TEST_CASE("resolv.conf gives its servers in order, and its last search list") {
  const ResolverSettings settings = read_resolver_settings(
      {"#nameserver 1\nnameserver ::1 x\r\n nameserver 2\nnameserver\t3\ndomain a\nsearch b c\r\nsearch"});
  CHECK(settings.servers == std::array<Str, 8>{"::1", "3"});
  CHECK(settings.search == "b c");
}

TEST_CASE("the search list is LOCALDOMAIN, else the file's, else the host name's domain") {
  CHECK(read_resolver_settings({"search a", "", "b c", "box.d"}).search == "b c");
  CHECK(read_resolver_settings({"search a", "", "", "box.d"}).search == "");
  CHECK(read_resolver_settings({"domain a", "", {}, "box.d"}).search == "a");
  CHECK(read_resolver_settings({"", "", {}, "box.d.e"}).search == "d.e");
  CHECK(read_resolver_settings({"", "", {}, "box"}).search == "");
}

TEST_CASE("options add up, RES_OPTIONS has the last word, and numbers stay in bounds") {
  ResolverSettings settings = read_resolver_settings({"options ndots:5 use-vc\noptions timeout:3s", "ndots:0 no-aaaa"});
  CHECK((settings.ndots == 0 && settings.timeout == 3 * second && settings.use_tcp && settings.no_aaaa));
  settings = read_resolver_settings({"options ndots:99999999999999999999999 timeout:0 attempts:0"});
  CHECK((settings.ndots == 15 && settings.timeout == second && settings.attempts == 1));
  settings = read_resolver_settings({"options ndots: timeout:-1 attempts:x rotate"});
  CHECK((settings.ndots == 1 && settings.timeout == 5 * second && settings.attempts == 2));
  CHECK((!settings.use_tcp && !settings.no_aaaa));
}

TEST_CASE("a name with ndots dots is tried before the search list, and any other after it") {
  CHECK(candidates_of("db", "a b") == "db.a db.b db ");
  CHECK(candidates_of("db", "a b", 0) == "db db.a db.b ");
  CHECK(candidates_of("db.x", "a") == "db.x db.x.a ");
  CHECK(candidates_of("db.x", "a", 2) == "db.x.a db.x ");
  CHECK(candidates_of("db.", "a", 5) == "db ");
  CHECK(candidates_of("db", ". .a b.") == "db.a db.b db ");
}

TEST_CASE("no candidate is empty or too long") {
  for (const Str name : {"", ".", "db.."}) CHECK(candidates_of(name, "a") == "");
  const std::string name(251, 'x');
  CHECK(candidates_of(name, "ab c") == name + ".c " + name + " ");
  CHECK(candidates_of(name + "xxx", "a") == "");
}

TEST_CASE("giving up on a search domain leaves the bare name, and on the bare name the search list") {
  for (const auto& [ndots, rest] : {std::pair{1, "db "}, {0, "db.a db.b "}}) {
    Candidates candidates("db", {.search = "a b", .ndots = ndots});
    candidates.next();
    candidates.give_up_search();
    CHECK(remaining(candidates) == rest);
  }
}

TEST_CASE("each line of /etc/hosts that lists a name gives its address") {
  Str hosts = "# 1 db\n2 db2 #db\ndb\n 3\tother DB#note\r\n\n4 db";
  CHECK(take_listed_address(hosts, "db") == "3");
  CHECK(take_listed_address(hosts, "db") == "4");
  CHECK(take_listed_address(hosts, "db") == "");
}
