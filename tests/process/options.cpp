// Options, variables and exit statuses.
#include <utility>

#include "process/scene.h"

using namespace support;

namespace {

void check_refused(const std::string& command, std::initializer_list<std::string> named) {
  CAPTURE(command);
  const Outcome outcome = run_as_init(command + " 2>errors");
  const std::string errors = read_file("errors");
  CHECK(outcome.status == 125);
  CHECK(outcome.output.empty());
  CHECK(errors.starts_with("podinit: "));
  CHECK_MESSAGE(occurrences(errors, "\n") == 1, errors);
  for (const std::string& part : named) CHECK_HAS(errors, part);
}

int status_of(const std::string& command) { return run_as_init(command).status; }

}  // namespace

TEST_SUITE_BEGIN("options");

TEST_CASE("each of the 256 exit statuses comes out unchanged and in silence") {
  for (int status = 0; status < 256; ++status) {
    const Outcome outcome = run_as_init("podinit -- sh -c 'exit " + std::to_string(status) + "'");
    CHECK(outcome.status == status);
    CHECK(outcome.output == "");
  }
}

TEST_CASE("a death by signal N is status 128+N") {
  for (const int signal : {SIGHUP, SIGINT, SIGABRT, SIGKILL, SIGSEGV, SIGPIPE, SIGTERM, 34, 64}) {
    const std::string command = "podinit -- sh -c 'kill -" + std::to_string(signal) + " $$'";
    CHECK(run_as_init(command, "ulimit -c 0").status == 128 + signal);
  }
}

TEST_CASE("--exit-ok turns the named statuses, and no other, into 0") {
  CHECK(status_of("podinit -e 3 --exit-ok 255 sh -c 'exit 3'") == 0);
  CHECK(status_of("podinit -e 3 --exit-ok=255 sh -c 'exit 255'") == 0);
  CHECK(status_of("podinit -e 3 sh -c 'exit 4'") == 4);
  CHECK(start("-e 143 " + sh("echo ready; exec sleep 100")).stop() == 0);
}

TEST_CASE("a command that is not found is 127, and one that cannot be executed is 126") {
  write_file("plain", "echo ran\n");
  for (const auto& [command, status] :
       {std::pair{"no-such-program", 127}, {"./missing", 127}, {"./plain", 126}, {"/tmp", 126}}) {
    const Outcome outcome = run_as_init(std::string("podinit -- ") + command);
    CHECK(outcome.status == status);
    CHECK_HAS(outcome.output, command);
  }
  CHECK(status_of("podinit -- ''") == 127);
}

TEST_CASE("a folder on PATH that cannot be searched does not turn 127 into 126") {
  SKIP_UNLESS(is_real_root(), needs_root);
  must("mkdir -m 700 private");
  CHECK(status_of(as_nobody + std::string("env PATH=$PWD/private:$TEST_TOOLS podinit no-such-program")) == 127);
}

TEST_CASE("options end at -- or at the first other word") {
  CHECK(run_as_init("podinit printf '[%s]' -v --grace -- '' 'a b'").output == "[-v][--grace][--][][a b]");
  CHECK(status_of("podinit -- --version") == 127);
}

TEST_CASE("a bad value gets one line with the option, the value and what is accepted") {
  struct Case {
    std::string option, value, accepted;
  };
  for (const Case& bad : std::initializer_list<Case>{{"--grace", "soon", "500ms"},
                                                     {"--drain", "-1", "never"},
                                                     {"--timeout", "1.2.3", "1h30m"},
                                                     {"--stop-delay", "99999999999999999999h", "2m"},
                                                     {"--signal-to", "all", "group-all"},
                                                     {"--rewrite", "TERM", "FROM:TO"},
                                                     {"--rewrite", "TERM:65", "FROM:TO"},
                                                     {"--stop-signal", "KILL", "QUIT"},
                                                     {"--stop-signal", "RTMIN+31", "QUIT"},
                                                     {"--exit-ok", "256", "255"},
                                                     {"--wait-all", "maybe", "yes"}}) {
    check_refused("podinit " + bad.option + "=" + bad.value + " echo ran", {bad.option, bad.value, bad.accepted});
  }
  check_refused("env PODINIT_GRACE=soon podinit echo ran", {"PODINIT_GRACE", "soon", "500ms"});
}

TEST_CASE("a refusal stays one line whatever the value holds") {
  check_refused("podinit --grace 'a\nb\033[2J' echo ran", {"--grace"});
  CHECK_LACKS(read_file("errors"), "\033");
  check_refused("podinit --grace " + std::string(20000, 'x') + " echo ran", {"--grace", "500ms"});
}

TEST_CASE("an unknown option, a missing value and a missing command are refused, also under -q") {
  check_refused("podinit --graze 5 echo ran", {"--graze"});
  check_refused("podinit -q -Z echo ran", {"-Z"});
  check_refused("podinit --grace", {"--grace"});
  check_refused("podinit --grace -- echo ran", {"--grace"});
  check_refused("podinit", {"command"});
  check_refused("podinit --", {"command"});
  check_refused("podinit --pause echo ran", {"--pause"});
}

TEST_CASE("durations and keywords are taken as people type them") {
  for (const std::string value : {"300", "100.5s", "500000ms", "2m", "1h30m", "never", "NEVER", " 300 ", "300\r"}) {
    CHECK_MESSAGE(status_of("podinit --timeout " + shell_quote(value) + " sh -c 'exit 7'") == 7, value);
  }
  for (const std::string value : {"1", "0", "true", "False", "YES", "no", "On", "off\r"}) {
    CHECK_MESSAGE(status_of("env PODINIT_WAIT_ALL=" + shell_quote(value) + " podinit true") == 0, value);
  }
  CHECK(status_of("podinit --signal-to ' Group-All' true") == 0);
}

TEST_CASE("signals are taken by name or number, with RTMIN at 34") {
  Container container = start("-r sighup:RTMIN+3 -r '10:Usr2' --rewrite=' SIGRTMIN:alrm\r' actor listen app");
  for (const auto& [sent, received] : {std::pair{SIGHUP, 37}, {SIGUSR1, SIGUSR2}, {34, SIGALRM}}) {
    container.send(sent);
    container.await(got("app", received));
  }
  CHECK(container.count("got") == 3);
}

TEST_CASE("every option that configures a run is also a variable") {
  for (const std::string name : {"SIGNAL_TO", "REWRITE", "STOP_SIGNAL", "STOP_DELAY", "GRACE", "DRAIN", "WAIT_ALL",
                                 "TIMEOUT", "EXIT_OK", "PAUSE", "VERBOSE", "QUIET"}) {
    check_refused("env PODINIT_" + name + "=nonsense podinit echo ran", {"PODINIT_" + name, "nonsense"});
  }
  CHECK(status_of("env PODINIT_TIMEOUT=10ms podinit sleep 100") == 124);
}

TEST_CASE("a repeatable option takes a list in its variable") {
  CHECK(status_of("env PODINIT_EXIT_OK='3, 4' podinit sh -c 'exit 3'") == 0);
  CHECK(status_of("env PODINIT_EXIT_OK='3, 4' podinit sh -c 'exit 4'") == 0);
}

TEST_CASE("a flag wins over its variable") {
  CHECK(status_of("env PODINIT_EXIT_OK=3 podinit -e 4 sh -c 'exit 3'") == 3);
  CHECK(status_of("env PODINIT_TIMEOUT=1ms podinit --timeout never sleep 0.1") == 0);
}

TEST_CASE("an empty variable is unset") {
  const Outcome outcome = run_as_init("env PODINIT_GRACE= PODINIT_PAUSE= PODINIT_EXIT_OK= podinit echo ran");
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "ran\n");
}

TEST_CASE("an unknown variable gets a warning that does not show its value") {
  const Outcome outcome = run_as_init("env PODINIT_GRAZE=secret podinit echo ran");
  CHECK(outcome.status == 0);
  CHECK_ORDER(outcome.output, "PODINIT_GRAZE", "ran\n");
  CHECK_LACKS(outcome.output, "secret");
}

TEST_CASE("the command's environment lacks the variables that podinit used, and nothing else") {
  const std::string variables = "A=1 PODINIT_GRACE=5 PODINIT_DRAIN=1 PODINIT_OTHER=x B=";
  CHECK(run_as_init("env -i " + variables + " $TEST_TOOLS/podinit -q --drain 2 /usr/bin/env").output ==
        "A=1\nPODINIT_OTHER=x\nB=\n");
}

TEST_CASE("-v speaks on stderr and shows no argument, and -q silences warnings") {
  CHECK(run_as_init("podinit -vv true secret 2>errors").output.empty());
  CHECK(read_file("errors").starts_with("podinit: "));
  CHECK_LACKS(read_file("errors"), "secret");
  CHECK(run_as_init("podinit -q --timeout 10ms sleep 100").output.empty());
}

TEST_CASE("--help and --version print to stdout and run nothing") {
  for (const auto& [option, begins] : {std::pair{"--help", "usage: podinit"}, {"--version", "podinit "}}) {
    const Outcome outcome = run_as_init(std::string("podinit ") + option + " sh -c 'exit 7' 2>/dev/null");
    CHECK(outcome.status == 0);
    CHECK(outcome.output.starts_with(begins));
  }
}
