// Work that finishes under tini, and so must under podinit. Seven seconds outlast each of podinit's timers.
#include "stops/trial.h"

using namespace support;
using namespace stops;

TEST_SUITE_BEGIN("kept work");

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
