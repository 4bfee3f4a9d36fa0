#include "unit/parsed.h"

TEST_CASE("options end at the first word that is not one") {
  const Parsed parsed({"podinit", "-vve3", "--grace=2", "--drain", "1m", "ls", "-q"});
  CHECK(parsed.error.view() == "");
  CHECK(parsed.config.verbosity == 2);
  CHECK(parsed.config.is_ok(3));
  CHECK(parsed.config.grace == 2 * second);
  CHECK(parsed.config.drain == minute);
  CHECK(Str(parsed.config.command[1]) == "-q");
  CHECK(!parsed.config.quiet);
}

TEST_CASE("a flag wins over its variable, also for a list and through an alias") {
  const Parsed parsed({"podinit", "-e", "1", "-c", "true"}, {"PODINIT_EXIT_OK=2,junk", "PODINIT_SIGNAL_TO=auto",
                                                             "PODINIT_DRAIN=", "PODINIT_REWRITE=TERM:QUIT, hup:0\r"});
  CHECK(parsed.error.view() == "");
  CHECK(!parsed.config.is_ok(2));
  CHECK(parsed.config.signal_to == SignalTo::child);
  CHECK(parsed.config.drain == 5 * second);
  CHECK(parsed.config.rewritten(SIGTERM) == SIGQUIT);
  CHECK(parsed.config.rewritten(SIGHUP) == 0);
}

TEST_CASE("podinit's own variable wins over another init's, and that over the program name") {
  CHECK(Parsed({"/sbin/tini", "x"}).config.signal_to == SignalTo::child);
  CHECK(Parsed({"/sbin/tini", "x"}, {"TINI_KILL_PROCESS_GROUP=1"}).config.signal_to == SignalTo::group_all);
  CHECK(Parsed({"dumb-init", "x"}, {"DUMB_INIT_SETSID=0", "PODINIT_SIGNAL_TO=auto"}).config.signal_to ==
        SignalTo::automatic);
  CHECK(classify_variable("TINI_SUBREAPER=", Alias::tini) == Variable::known);
  CHECK(classify_variable("TINI_SUBREAPER=", Alias::dumb_init) == Variable::foreign);
  CHECK(classify_variable("DUMB_INIT_SETSID=0", Alias::none) == Variable::foreign);
  CHECK(classify_variable("PODINIT_HELP=1", Alias::none) == Variable::unknown);
  CHECK(classify_variable("PATH=/bin", Alias::none) == Variable::foreign);
}

TEST_CASE("a fault names the option, the value and what is accepted, and later options still count") {
  const Parsed parsed({"podinit", "--signal-to", "all", "--bogus", "--log-format=json", "x"});
  CHECK(parsed.error.view() == "--signal-to: bad value 'all'; expected group, group-all, child or auto");
  CHECK(parsed.config.log_format == LogFormat::json);
  CHECK(Parsed({"podinit", "--grace"}).error.view() == "--grace needs a value: DUR");
  CHECK(Parsed({"podinit", "x"}, {"PODINIT_HOLD=x"}).error.view().starts_with("PODINIT_HOLD: bad value 'x'"));
  CHECK(Parsed({}).error.view().starts_with("no command"));
}
