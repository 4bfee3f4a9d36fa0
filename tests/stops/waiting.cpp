// Stops that have to wait for the head start, the drain time or a long save, and then end.
#include "stops/trial.h"

using namespace support;
using namespace stops;

namespace {

constexpr double head_start_seconds = 5;

}  // namespace

TEST_SUITE_BEGIN("waiting");

TEST_CASE("a server that a trap is stuck behind gets SIGTERM after the head start, and saves, with one line") {
  for (Trial& trial : stop_all(in_each_shell("trap exit TERM; actor server app 1000; :") +
                               in_each_shell("trap exit TERM; sleep 0.1 & actor server app 1000; :"))) {
    INFO(trial.story());
    check_saved(trial.container(), "app");
    CHECK(trial.seconds() >= head_start_seconds + 1);
    CHECK(trial.container().count("cannot act on the signal while the server pid") == 1);
  }
}

TEST_CASE("a trap that is stuck behind a TCP or UDP server with no handler runs after the head start") {
  for (Trial& trial : stop_all(in_each_shell("trap 'exit 7' TERM; mimic listener server 80; :") +
                               in_each_shell("trap 'exit 7' TERM; mimic datagrams server 53; :"))) {
    INFO(trial.story());
    CHECK(trial.status() == 7);
    CHECK(trial.seconds() >= head_start_seconds);
  }
}

TEST_CASE("a trap that is stuck behind a second script's idle loop runs after the head start") {
  for (Trial& trial :
       stop_all(in_each_shell("trap 'exit 7' TERM; SHELL -c 'echo ready; while :; do sleep 60; done'; :"))) {
    INFO(trial.story());
    CHECK(trial.status() == 7);
    CHECK(trial.seconds() >= head_start_seconds);
  }
}

TEST_CASE("a trap that waits for a background sleep reaches its clean-up after the head start") {
  for (Trial& trial : stop_all(in_each_shell("trap 'wait; echo cleaned up >log' TERM; sleep 999 & echo ready; wait"))) {
    INFO(trial.story());
    CHECK(trial.file("log") == "cleaned up\n");
    CHECK(trial.seconds() >= head_start_seconds);
  }
}

TEST_CASE("behind a trap, a job with no port waits for the runtime's SIGKILL, or for the last call of --grace") {
  const std::string script = "trap 'exit 0' TERM; mimic app app 100; :";
  std::list<Trial> waiting;
  for (const Plan& plan : in_each_shell(script)) waiting.emplace_back(plan);
  for (Trial& trial : waiting) trial.await_rest(), trial.request();
  for (Trial& trial : stop_all(in_each_shell(script, 1, "podinit --grace 9"))) check_saved_once(trial, "app");
  for (Trial& trial : waiting) {
    CHECK(trial.container().stop(SIGKILL) == 128 + SIGKILL);
    CHECK_FALSE(trial.said(got("app", SIGTERM)));
  }
}

TEST_CASE("a child that inherited a blocked SIGTERM is killed after the drain time") {
  const std::string command = "mimic sigwait parent sleep 999";
  for (Trial& trial : stop_all({{command}, {command, 1, "podinit --drain 6s"}})) {
    INFO(trial.story());
    CHECK(trial.status() == 0);
    CHECK(trial.said("(sleep)"));
    CHECK(trial.seconds() >= (has(trial.plan().init, "--drain") ? 6 : 5));
  }
}

// Like PostgreSQL, the server waits on SIGTERM until its client has gone. A FIFO stands for their connection.
TEST_CASE("a reader of a here-document is no log filter, even beside another user's server") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const auto with_client = [](const std::string& start) {
    return in_each_shell("mkfifo session; " + start + "\nmimic job client endless 3>session <<END\nselect 1;\nEND\n:",
                         2);
  };
  const std::string server = as_other_user + "mimic patient database cat session";
  for (Trial& trial : stop_all(with_client(server + " &") + with_client(daemonize + server))) {
    INFO(trial.story());
    CHECK(trial.status() == 128 + SIGTERM);
    CHECK_FALSE(trial.said("podinit: "));
  }
}

// The benchmark has the share of a core. A count of wake-ups does not grow with the machine's load.
TEST_CASE("podinit seldom wakes during a long save beside 200 processes") {
  Trial trial({sh("actor family workers 200 & exec mimic app app 14000"), 2});
  const auto wake_ups = [&] { return std::stol(status_field(trial.container().pid(), "voluntary_ctxt_switches")); };
  trial.await_rest();
  trial.request();
  trial.container().await("still stopping");
  const long early = wake_ups();
  watch_for_a_while(5000);
  CHECK(wake_ups() - early <= 25);
  CHECK(trial.status() == 0);
  check_saved_once(trial, "app");
}
