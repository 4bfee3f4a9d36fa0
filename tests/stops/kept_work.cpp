// Work that finishes under tini, and so must under podinit. Seven seconds outlast each of podinit's timers.
#include "stops/trial.h"

using namespace support;
using namespace stops;

namespace {

// Expects these words and status 0 of each plan, under tini and under podinit.
void check_kept(const Plans& plans, const std::string& words) {
  Plans under_tini = plans;
  for (Plan& plan : under_tini) plan.init = "tini";
  for (Trial& trial : stop_all(plans + under_tini)) {
    INFO(trial.story());
    CHECK(trial.said(words));
    CHECK(trial.status() == 0);
  }
}

}  // namespace

TEST_SUITE_BEGIN("kept work");

TEST_CASE(
    "a job with a handler finishes behind a script that ignores SIGTERM, or whose trap cleans up or sets a flag") {
  const std::string job = "mimic careful dump 7000";
  check_kept(in_each_shell("trap '' TERM; " + job + " | cat >&2; :") +
                 in_each_shell("trap 'rm -f lock' TERM; " + job + "; :") +
                 in_each_shell("trap stop=1 TERM; until [ $stop ]; do " + job + "; done"),
             "dump finished");
}

TEST_CASE("a worker finishes below a parent that ignores SIGTERM") {
  check_kept({{"mimic deaf pool mimic job task 7000", 2}}, "task finished");
}

TEST_CASE("a job behind a trap is no server by a port that the kernel chose") {
  check_kept(in_each_shell("trap : TERM; SHELL -c 'mimic listener helper 0 & mimic job task 7000; kill $!'; :", 2),
             "task finished");
}

TEST_CASE("a script that reads with no child is a job too") {
  const std::string job = "mkfifo f; echo ready; (mimic job timer 7000 >f &); while read line; do :; done <f";
  check_kept(in_each_shell("trap : TERM; SHELL -c '" + job + "; echo finished'; :"), "finished");
}

TEST_CASE("a tail outlives the app that its script's trap waits for") {
  const std::string await_app = " & trap 'kill $!; wait $!; exit 0' TERM; wait";
  for (Trial& trial : stop_all(in_each_shell("tail -f /dev/null & mimic app app 7000" + await_app, 1, "podinit -v") +
                               in_each_shell("tail -f /dev/null | mimic app app 7000" + await_app, 1, "podinit -v"))) {
    INFO(trial.story());
    check_saved_once(trial, "app");
    CHECK(trial.container().output().find("app finished") < trial.container().output().find("SIGTERM for pid 3"));
  }
}

TEST_CASE("a loop of 5 s sleeps under set -e reaches its flush") {
  check_kept(in_each_shell("set -e; trap stop=1 TERM; echo ready; until [ $stop ]; do sleep 5; done; echo flushed"),
             "flushed");
}

TEST_CASE("a tail that waits for a job's pid is no idler") {
  check_kept(
      in_each_shell("trap : TERM; mimic job rows 3000 >log & echo ready; /usr/bin/tail --pid=$! -f /dev/null; cat log"),
      "rows finished");
}

TEST_CASE("an agent that a trap starts is still there 7 s later") {
  const std::string trap = "eval $(ssh-agent -s -a $PWD/agent); mimic job work 7000; ssh-add -l; exit 0";
  check_kept(in_each_shell("trap '" + trap + "' TERM; sleep 999 & echo ready; wait"), "The agent has no identities");
}

TEST_CASE("a script that runs under bash -i, and a job on a worker's own terminal, get no SIGHUP") {
  const std::string worker = R"(import os, pty, signal
signal.signal(signal.SIGTERM, lambda *_: None)
pid, terminal = pty.fork()
if pid == 0: os.execlp("bash", "bash", "--norc", "+o", "history")
os.write(terminal, b"mimic job task 7000 >/proc/%d/fd/1; exit\n" % os.getpid())
os.wait())";
  const Files files{{"entrypoint", "mimic job task 7000\n:\n"}, {"worker.py", worker}};
  Plans plans{{"python3 worker.py", 1, "podinit", files}};
  for (const bool terminal : {false, true}) {
    for (const char* command : {"bash --norc -i entrypoint", "bash --norc -ic '. ./entrypoint'"}) {
      plans.push_back({command, 1, "podinit", files, false, terminal});
    }
  }
  check_kept(plans, "task finished");
}

TEST_CASE("a job finishes for the worker that reads its output, after the job's wrapper has exited") {
  const std::string worker = R"(import signal, subprocess, sys
signal.signal(signal.SIGTERM, lambda *_: None)
script = "mimic job task 7000 & mimic job wrapper 100 >&2"
print(subprocess.run([*sys.argv[1:], "-c", script], stdout=subprocess.PIPE, text=True).stdout))";
  Plans plans;
  for (const std::string shell : shells) {
    plans.push_back({"python3 worker.py " + shell, 1, "podinit", {{"worker.py", worker}}});
  }
  check_kept(plans, "task finished");
}

TEST_CASE("a pool that catches SIGTERM is trusted with its worker's long job") {
  const std::string pool = "mimic patient pool mimic job task 7000";
  for (Trial& trial : stop_all(Plans{{pool, 2}} + in_each_shell(pool + "; :", 2) +
                               in_each_shell("exec mimic patient pool SHELL -c 'mimic job task 7000; :'", 2))) {
    INFO(trial.story());
    CHECK(trial.container().count(got("pool", SIGTERM)) == 1);
    CHECK(trial.said("task finished"));
  }
}

TEST_CASE("a trap that waits for a long background job sees it finish") {
  for (Trial& trial : stop_all(in_each_shell("trap wait TERM; mimic job task 7000 & wait"))) {
    INFO(trial.story());
    CHECK(trial.said("task finished"));
  }
}

TEST_CASE("a server gets no signal while its script's trap polls until it is idle") {
  const auto draining = [](const std::string& server) {
    return in_each_shell(
        "drain() { for turn in 1 2 3 4 5 6 7; do sleep 0.5; sleep 0.5; done\n"
        "  kill -USR1 $server; wait $server; echo \"server ended with $?.\"; exit; }\n"
        "trap drain TERM; " +
        server + " & server=$!; wait");
  };
  for (Trial& trial : stop_all(draining("mimic store server 80") + draining("mimic listener server 80"))) {
    INFO(trial.story());
    CHECK(trial.said("server ended with " + std::to_string(128 + SIGUSR1) + "."));
  }
}

TEST_CASE("an app that a trap has signalled and waits for gets no second SIGTERM") {
  for (Trial& trial : stop_all(in_each_shell("trap 'kill $!; wait' TERM; mimic app app 7000 & wait"))) {
    INFO(trial.story());
    check_saved_once(trial, "app");
  }
}

TEST_CASE("a loop whose trap sets a flag finishes the job in hand") {
  for (Trial& trial :
       stop_all(in_each_shell("trap stop=1 TERM; while [ -z \"$stop\" ]; do mimic job task 7000; done"))) {
    INFO(trial.story());
    CHECK(trial.container().count("task finished") == 1);
    CHECK(trial.status() == 0);
  }
}

TEST_CASE("a loop of short sleeps under set -e reaches its clean-up") {
  for (Trial& trial : stop_all(in_each_shell(
           "set -e; trap stop=1 TERM; echo ready; while [ -z \"$stop\" ]; do sleep 1; done; echo cleaned up >log"))) {
    INFO(trial.story());
    CHECK(trial.file("log") == "cleaned up\n");
    CHECK(trial.status() == 0);
  }
}

TEST_CASE("a store that the app inherited from its script outlives the app's long save") {
  for (Trial& trial : stop_all(in_each_shell("mimic store store 6379 & exec mimic app app 7000 6379", 2))) {
    INFO(trial.story());
    check_saved_once(trial, "app");
    CHECK_ORDER(trial.container().output(), "app finished", got("store", SIGTERM));
  }
}

// Database images are stopped by SIGINT, which bash sits out until its foreground command has ended.
TEST_CASE("a first-run script that fills a daemonized database gets as far as under tini") {
  const Files files{{"entrypoint", std::string("set -e\n") + daemonize +
                                       "mimic store database 5432\n"
                                       "mimic job schema 7000 5432\n"
                                       "mimic job rows 100 5432\n"}};
  Plans plans;
  for (const std::string shell : shells) {
    for (const char* init : {"tini", "podinit"}) plans.push_back({shell + " entrypoint", 2, init, files});
  }
  std::list<Trial> trials = stop_all(plans, SIGINT);
  int kept_by_tini = 0;
  for (auto next = trials.begin(); next != trials.end();) {
    Trial& tini = *next++;
    Trial& podinit = *next++;
    INFO(tini.story(), podinit.story());
    for (const char* work : {"schema finished", "rows finished"}) {
      if (!tini.said(work)) continue;
      ++kept_by_tini;
      CHECK_MESSAGE(podinit.said(work), std::string(work));
    }
  }
  CHECK(kept_by_tini > 0);
}
