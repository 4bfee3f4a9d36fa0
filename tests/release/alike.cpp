// What someone who switches can rely on: each scenario ends the same under the other init and under podinit.
#include <regex>

#include "release/peers.h"

using namespace support;
using namespace peers;

namespace {

// Whether a signal sent to the init reaches the command's helper too. It has to reach the command.
bool reaches_group(const std::string& init, int signal) {
  Container container = start_under(init, "actor listen helper & exec actor listen main", 2);
  container.send(signal);
  container.await(got("main", signal));
  // The helper reports this after any signal with a lower number.
  REQUIRE(kill(await_process(container, "actor listen helper"), SIGRTMAX) == 0);
  container.await(got("helper", SIGRTMAX));
  return has(container.output(), got("helper", signal));
}

void check_reach(const std::string& variable, const std::vector<std::string>& inits, bool group) {
  for (const std::string& init : inits) {
    for (const int signal : {SIGTERM, SIGUSR1}) {
      INFO(variable, " ", init, ", signal ", signal);
      CHECK(reaches_group("env " + variable + " " + init, signal) == group);
    }
  }
}

void check_talks(const std::string& variable, const std::vector<std::string>& inits, bool talks) {
  for (const std::string& init : inits) {
    INFO(variable, " ", init);
    CHECK(run_under("env " + variable + " " + init + " 2>errors", "true").output.empty());
    CHECK(read_file("errors").empty() != talks);
  }
}

}  // namespace

TEST_SUITE_BEGIN("alike");

TEST_CASE("every init passes on arguments, streams and the exit status, and adds nothing") {
  write_file("input", "in\n");
  for (const std::string& init : everyone()) {
    CAPTURE(init);
    const Outcome outcome =
        run_as_init(init + " -- " + sh(R"(cat; printf '<%s>' "$@"; exit 42)") + " 0 -v '' 'a b' <input");
    CHECK(outcome.status == 42);
    CHECK(outcome.output == "in\n<-v><><a b>");
    CHECK(run_under(init, "kill -KILL $$").status == 137);
  }
}

TEST_CASE("every init stops a shell loop with 143") {
  for (const std::string& init : everyone()) {
    CAPTURE(init);
    CHECK(start_under(init, "echo ready; while true; do exec sleep 100; done").stop() == 143);
  }
}

TEST_CASE("every init forwards signals, and lets its own child save") {
  for (const std::string& init : everyone()) {
    CAPTURE(init);
    Container container = start_under(init, "exec actor app app 20");
    for (const int signal : {SIGHUP, SIGUSR1, SIGUSR2, SIGWINCH}) {
      container.send(signal);
      container.await(got("app", signal));
    }
    CHECK(container.stop() == 0);
    CHECK(container.count(got("app", SIGTERM)) == 1);
    CHECK_HAS(container.output(), "app saved");
  }
}

TEST_CASE("every init reaps orphans") {
  for (const std::string& init : everyone()) {
    CAPTURE(init);
    CHECK(run_under(init, "orphan=$(true & echo $!); while [ -e /proc/$orphan ]; do sleep 0.01; done").status == 0);
  }
}

TEST_CASE("each name has the reach of its init") {
  check_reach("", both("tini"), false);
  check_reach("", both("tini-static"), false);
  check_reach("", both("catatonit"), false);
  check_reach("", both("dumb-init"), true);
}

TEST_CASE("their flags and variables choose between the child and its group") {
  check_reach("", all_three("tini", "-g"), true);
  check_reach("TINI_KILL_PROCESS_GROUP=1", all_three("tini"), true);
  check_reach("", all_three("catatonit", "-g"), true);
  check_reach("", all_three("dumb-init", "-c"), false);
  check_reach("", all_three("dumb-init", "--single-child"), false);
  check_reach("DUMB_INIT_SETSID=0", all_three("dumb-init"), false);
  check_reach("DUMB_INIT_SETSID=1", both("dumb-init"), true);
}

TEST_CASE("tini's -e turns the named statuses into 0, and no other") {
  for (const std::string& init : all_three("tini", "-e 3 -e143")) {
    CAPTURE(init);
    CHECK(run_under(init, "exit 3").status == 0);
    CHECK(run_under(init, "exit 4").status == 4);
    CHECK(start_under(init, "echo ready; exec sleep 100").stop() == 0);
  }
}

TEST_CASE("tini's -s and TINI_SUBREAPER adopt orphans below another PID 1") {
  write_file("job", "orphan=$(sleep 100 >/dev/null & echo $!); grep -qx \"PPid:.$PPID\" /proc/$orphan/status");
  for (const std::string& init : all_three("tini")) {
    for (const std::string& line : {init + " -s", "TINI_SUBREAPER=1 " + init}) {
      CHECK(run_as_init(sh(line + " -- sh job; echo $?")).output == "0\n");
    }
  }
}

TEST_CASE("tini's -p signals the command when the init's parent dies") {
  for (const std::string& init : all_three("tini", "-s -p SIGTERM")) {
    CAPTURE(init);
    Container container(sh(sh(init + " -- actor app app 0 & read line") + "; sleep 100"));
    container.await("ready");
    container.type("\n");
    container.await("app saved");
    CHECK(container.count(got("app", SIGTERM)) == 1);
  }
}

TEST_CASE("tini's -w names each orphan that is reaped") {
  for (const std::string& init : all_three("tini", "-w")) {
    CAPTURE(init);
    Container container = start_under(init, "echo ready; setsid -f true; exec sleep 100");
    container.await("eaped");
    CHECK(container.stop() == 143);
    CHECK(container.count("eaped") == 1);
  }
}

TEST_CASE("dumb-init's -r rewrites a signal or drops it") {
  for (const std::string& init : all_three("dumb-init", "-r 15:3 --rewrite 1:0 --rewrite=10:12")) {
    CAPTURE(init);
    Container container = start_under(init, "exec actor app app 0");
    container.send(SIGHUP);
    container.send(SIGUSR1);
    container.await(got("app", SIGUSR2));
    CHECK(container.stop() == 0);
    CHECK_HAS(container.output(), got("app", SIGQUIT));
    for (const int signal : {SIGHUP, SIGUSR1, SIGTERM}) CHECK_LACKS(container.output(), got("app", signal));
  }
}

TEST_CASE("catatonit's -P waits, and exits 0 on SIGTERM or SIGINT") {
  for (const std::string& init : all_three("catatonit", "-P")) {
    for (const int signal : {SIGTERM, SIGINT}) {
      CAPTURE(init);
      Container container(init);
      const std::string wchan = "/proc/" + std::to_string(container.pid()) + "/wchan";
      eventually("it waits for a signal", [&] { return has(read_file(wchan), "sig"); });
      CHECK(container.stop(signal) == 0);
    }
  }
}

TEST_CASE("dumb-init's -v and DUMB_INIT_DEBUG make it talk on stderr") {
  check_talks("", all_three("dumb-init", "-v"), true);
  check_talks("", all_three("dumb-init", "--verbose"), true);
  check_talks("DUMB_INIT_DEBUG=1", all_three("dumb-init"), true);
  check_talks("DUMB_INIT_DEBUG=0", all_three("dumb-init"), false);
}

TEST_CASE("tini's -v and TINI_VERBOSITY make it talk") {
  for (const std::string& init : all_three("tini")) {
    CAPTURE(init);
    CHECK_FALSE(run_under(init + " -vvv", "true").output.empty());
    CHECK_FALSE(run_under("env TINI_VERBOSITY=2 " + init, "true").output.empty());
    CHECK(run_under("env TINI_VERBOSITY=1 " + init, "true").output.empty());
  }
}

TEST_CASE("their flags for help, version and licence print and succeed") {
  for (const auto& [name, flags] : {std::pair{"tini", std::vector{"-h", "-l", "--version"}},
                                    {"dumb-init", {"-h", "--help", "-V", "--version"}},
                                    {"catatonit", {"-h", "-L", "-V", "--version"}}}) {
    for (const char* flag : flags) {
      for (const std::string& init : all_three(name, flag)) {
        CAPTURE(init);
        const Outcome outcome = run_as_init(init);
        CHECK(outcome.status == 0);
        CHECK_FALSE(outcome.output.empty());
      }
    }
  }
}

TEST_CASE("--version prints one line of the form that Docker parses, under every name") {
  const std::string line = run_as_init("podinit --version 2>/dev/null").output;
  CHECK_MESSAGE(std::regex_match(line, std::regex(R"(podinit \d+\.\d+\.\d+ - git\.[0-9a-f]{7}\n)")), line);
  for (const char* name : {"tini", "dumb-init", "catatonit", "docker-init"}) {
    CHECK(run_as_init("env PODINIT_GRACE=nonsense " + stand_in(name) + " -V").output == line);
  }
}

TEST_CASE("under every init the command reads the terminal, and gets its resizes and Ctrl-C") {
  for (const std::string& init : everyone()) {
    CAPTURE(init);
    Container container = start_under(init, "echo ready; read line </dev/tty; exec actor app $line 0", 1, on_terminal);
    container.type("app\n");
    container.await("app ready");
    container.resize(30, 100);
    container.await(got("app", SIGWINCH));
    container.type("\003");
    CHECK(container.finish() == 0);
    CHECK(container.count(got("app", SIGINT)) == 1);
  }
}

TEST_CASE("an interactive shell has job control under podinit, as under tini and dumb-init") {
  for (const std::string& init : everyone()) {
    if (init == real("catatonit")) continue;  // see differences.cpp
    CAPTURE(init);
    Container shell = start_under(init, "PS1='ready> ' TERM=dumb HISTFILE= exec bash --norc -i", 1, on_terminal);
    shell.type("sleep 100\n");
    const pid_t job = await_process(shell, "sleep 100");
    shell.type("\032");
    shell.await("ready> ", 2);
    shell.type("fg; exit 7\n");
    await_state(job, 'S');
    REQUIRE(kill(job, SIGTERM) == 0);
    CHECK(shell.finish() == 7);
    CHECK_LACKS(shell.output(), "no job control");
  }
}
