// The same answers in podinit's own lines, which show no argument.
#include <list>

#include "support/secrets.h"
#include "why/asking.h"

using namespace support;

namespace {

// Shell code that starts the silent peers outside podinit's tree: they are PID 1, and podinit is their child.
Container beside_silent_peers(const std::string& arguments) {
  return Container(
      python + " " + program_file("silent.py") + " >peers", {},
      "rm -f peers; (until [ -s peers ]; do sleep 0.05; done; podinit " + arguments + "; echo status $?) &");
}

const std::string silent_curl = "curl -s http://u:Zq9@127.0.0.1:7002/";
const std::string silent_cause = "likely cause: curl waits for a reply from 127.0.0.1:7002";

}  // namespace

TEST_SUITE_BEGIN("answers in logs");

TEST_CASE("--timeout names the likely cause, on stderr and in the termination log") {
  Container container = beside_silent_peers("--timeout 4s --termination-log log -- " + sh(silent_curl + "; exit"));
  container.await("status 124");
  const std::string line = "podinit: timed out after 4s: stopping; " + silent_cause + "\n";
  CHECK(container.output() == line + "status 124\n");
  CHECK(read_file("log") == line);
}

TEST_CASE("--timeout names the program that a loop repeats, without its arguments") {
  const Outcome outcome = run_as_init("podinit --timeout 5s -- " + sh("until pg_isready -qh Zq9; do sleep 0.5; done"));
  CHECK_HAS(outcome.output, "is in a loop that repeats pg_isready\n");
}

TEST_CASE("the notice of a slow stop names the likely cause") {
  Container container =
      beside_silent_peers("-- " + sh("trap 'exec " + silent_curl + "' TERM; kill $PPID; sleep 1000 & wait"));
  container.await("still stopping");
  container.await("grace period\n");
  CHECK_HAS(container.output(), "; " + silent_cause + "; to end");
}

TEST_CASE("a test of a stop names the likely cause of a hang, and of a target that does not come up") {
  for (const std::string& arguments : {"--test-stop 500ms --test-limit 3s env --ignore-signal=TERM " + silent_curl,
                                       "--test-stop /absent --wait-timeout 3s " + silent_curl}) {
    Container container = beside_silent_peers(arguments);
    container.await("status 1");
    CHECK_HAS(container.output(), "\nnote:    " + silent_cause + "\n");
  }
}

TEST_CASE("ctl status says what each process waits for, as text and as JSON") {
  const Container container = beside_silent_peers("--control -- " + sh(silent_curl + "; exit"));
  container.await_success("podinit ctl status | grep -F '" + silent_cause + "'");
  CHECK_HAS(container.exec("podinit ctl status").output, " sh (S); waits for curl\n");
  CHECK(container.exec("podinit ctl status --json | jq -r '.processes[0].detail, .verdict + \": \" + .conclusion'")
            .output == "waits for curl\n" + silent_cause + "\n");
}

TEST_CASE("the helper that finds the cause keeps podinit from no exit, even when it never ends") {
  for (const std::string& arguments : {sh("cat; exit 0"), "--wait-all " + sh("exec 3<&0; cat <&3 &")}) {
    Container container("podinit --timeout 6s " + arguments);
    std::vector<pid_t> podinits;
    container.await_true("the helper runs",
                         [&] { return (podinits = find_processes(container, "podinit --timeout")).size() == 2; });
    kill(podinits[podinits[0] == container.pid() ? 1 : 0], SIGSTOP);
    container.close_input();
    CHECK(container.finish() == 0);
    CHECK(container.output() == "");
  }
}

TEST_CASE("a secret in the arguments of a loop's command reaches neither a log nor the terminal") {
  write_file("client", "#!/bin/sh\nsleep 0.05; exit 1\n", 0755);
  std::list<Container> containers;
  std::list<Child> askers;
  for (unsigned seed = 0; seed < 8; ++seed) {
    Planter planter(seed);
    std::string command = "timeout 9 ./client";
    for (const std::string& word : planter.arguments()) command += " " + shell_quote(word);
    containers.emplace_back("podinit -vv --timeout 5s --termination-log log -- " +
                            sh("until " + command + "; do sleep 0.3; done"));
    containers.back().await("started the command");
    for (const char* format : {"", " --json"}) {
      askers.push_back(containers.back().enter("exec podinit ctl why" + std::string(format)));
    }
  }
  for (Child& asker : askers) {
    CHECK(asker.finish() == 0);
    CHECK_HAS(asker.output(), "repeats timeout 9 ./client ");
    CHECK_LACKS(asker.output(), Planter::marker);
  }
  for (Container& container : containers) {
    CHECK(container.finish() == 124);
    CHECK_HAS(container.output(), "repeats timeout\n");
    CHECK_LACKS(container.output() + read_file("log"), Planter::marker);
  }
}
