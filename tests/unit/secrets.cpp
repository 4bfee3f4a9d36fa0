// What is shown of a target.
#include "config/secrets.h"

#include "support/secrets.h"
#include "unit/parsed.h"

namespace {

std::string shown(Str target) {
  FixedText<256> text;
  add_shown(text, target);
  return text.c_str();
}

// All that podinit could tell of its configuration, and what it leaves of its arguments and variables.
std::string all_told(Parsed parsed) {
  if (!parsed.error.empty()) return parsed.error.c_str();
  std::vector<char> room(secrets_room);
  const std::vector<std::string> before(parsed.config.targets.begin(), parsed.config.targets.end());
  hide_secrets(parsed.config, room);
  CHECK(std::vector<std::string>(parsed.config.targets.begin(), parsed.config.targets.end()) == before);
  FixedText<4096> text;
  for (std::size_t index = 0; index < before.size(); ++index) add_target_name(text, parsed.config, index);
  for (const std::string& word : parsed.words) text.add(word);
  for (const std::string& variable : parsed.variables) text.add(variable);
  return text.c_str();
}

}  // namespace

TEST_CASE("a URL that has one reading is shown by its scheme, hosts and path") {
  CHECK(shown("http://u:secret@h:1/p?secret#secret") == "http://h:1/p");
  CHECK(shown("jdbc:mysql://u:se/c@r#et=@a,b/app;password=secret") == "jdbc:mysql://a,b/app");
  CHECK(shown("jdbc:sqlserver://db:1;password=secret") == "jdbc:sqlserver://db:1");
  CHECK(shown("unix:///run/redis?password=secret") == "unix:///run/redis");
  CHECK(shown("exec: psql secret") == "exec:psql");
}

TEST_CASE("of a URL that is malformed or has two readings, only the scheme is shown") {
  for (const std::string url :
       {"redis://db:6379?password=p@secret", "http://u:1234/secret@db/", "postgres://u:secret:5432/app",
        "redis://db:6379,password=p@secret", "sqlserver://db;password=p@secret", "ftp://u:secret@db"}) {
    CHECK(shown(url) == url.substr(0, url.find('/') + 2) + "...");
  }
  CHECK(shown("db") == "db");
  CHECK(shown("u:secret") == "u...");
  CHECK(shown("host=db password=sec://ret") == "host...");
  for (const char* text : {"secret@h:1", "h/p?secret", "//u:secret@db/app"}) CHECK(shown(text) == "...");
}

TEST_CASE("a target that cannot be shown is known by its place") {
  const Parsed parsed({"podinit"}, {"PODINIT_WAIT_FOR=postgres://db/a@b,http://h/?q,next:1,tcp://last:1"});
  FixedText<256> names;
  for (std::size_t index = 0; index < 4; ++index) add_target_name(names, parsed.config, index), names.add(';');
  CHECK(names.view() ==
        "postgres://... (target 1; in a password, write @ / ? as %40 %2F %3F);http://h/;target 3;tcp://last:1;");
}

TEST_CASE("a marker in a password, a query or a header is never shown, whatever is in and around it") {
  unsigned taken = 0;
  constexpr unsigned seeds = 20000;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    support::Planter plant(seed);
    const std::string url = plant.url("db");
    for (const std::string& told :
         {all_told(Parsed({"podinit", "--wait-for", url})),
          all_told(Parsed({"podinit"}, {"PODINIT_WAIT_FOR=db:1," + url + ",cache:2"})),
          all_told(Parsed({"podinit", "--wait-for " + url})), all_told(Parsed({"podinit", "--wait-timeout", url})),
          all_told(Parsed({"podinit", "--http-header", plant.header(), "true"}))}) {
      REQUIRE_MESSAGE(told.find(support::Planter::marker) == std::string::npos, "seed ", seed, ": ", url, ": ", told);
    }
    taken += Parsed({"podinit", "--wait-for", url}).error.empty() ? 1U : 0U;
  }
  CHECK((taken > seeds / 4 && taken < seeds));
}
