// Stops by another signal than SIGTERM.
#include <filesystem>

#include "stops/trial.h"

using namespace support;
using namespace stops;

namespace {

// The master is the command, or runs behind a script.
void check_master_stops_its_own_worker(const std::string& master, const std::string& init, int signal) {
  for (Trial& trial : stop_all(Plans{{master, 2, init}} + in_each_shell(master + "; :", 2, init), signal)) {
    INFO(trial.story());
    CHECK(trial.container().count(got("master", signal)) == 1);
    CHECK_FALSE(trial.said(got("master", SIGTERM)));
    CHECK(trial.said("request finished"));
  }
}

// Both with a rule that turns TTIN into TERM.
std::array<std::string, 2> dumb_init_and_podinit_under_its_name() {
  const std::filesystem::path link = std::filesystem::current_path() / "dumb-init";
  std::filesystem::create_symlink(std::getenv("TEST_TOOLS") + std::string("/podinit"), link);
  return {"dumb-init -r " + std::to_string(SIGTTIN) + ":" + std::to_string(SIGTERM), link.string() + " -r TTIN:TERM"};
}

}  // namespace

TEST_SUITE_BEGIN("stop signals");

TEST_CASE("a forwarded QUIT goes no further than a master that catches it") {
  check_master_stops_its_own_worker("mimic patient master mimic job request 7000", "podinit", SIGQUIT);
}

TEST_CASE("QUIT as the stop signal goes no further than a master that catches it") {
  check_master_stops_its_own_worker("mimic patient master mimic job request 7000", "podinit --stop-signal QUIT",
                                    SIGQUIT);
}

TEST_CASE("a worker that ignores the stop signal gets no SIGTERM while its master waits for it") {
  check_master_stops_its_own_worker("mimic patient master /usr/bin/env --ignore-signal=WINCH mimic job request 7000",
                                    "podinit --stop-signal WINCH", SIGWINCH);
}

TEST_CASE("as dumb-init and PID 1, a TTIN that is rewritten to TERM stops the command") {
  Plans plans;
  for (const std::string& init : dumb_init_and_podinit_under_its_name()) {
    plans.push_back({"mimic app app 100", 1, init});
  }
  for (Trial& trial : stop_all(plans, SIGTTIN)) {
    INFO(trial.story());
    check_saved_once(trial, "app");
    CHECK(trial.status() == 0);
  }
}

// The kernel lets no PID 1 suspend itself, so here a shell is PID 1.
TEST_CASE("as dumb-init, a TTIN that is rewritten to TERM also suspends the init") {
  for (const std::string& init : dumb_init_and_podinit_under_its_name()) {
    Trial trial({"mimic app app 100", 1, sh("\"$@\"; exit $?") + " sh " + init});
    INFO(trial.story());
    trial.await_rest();
    const pid_t pid = await_process(trial.container(), init);
    REQUIRE(kill(pid, SIGTTIN) == 0);
    trial.container().await("app finished");
    await_state(pid, 'T');
    REQUIRE(kill(pid, SIGCONT) == 0);
    CHECK(trial.status() == 0);
    check_saved_once(trial, "app");
  }
}

TEST_CASE("as dumb-init, each signal that is rewritten to a request is forwarded before the init suspends itself") {
  for (const std::string& init : dumb_init_and_podinit_under_its_name()) {
    const std::string rule = " -r " + std::to_string(SIGTTOU) + ":" + std::to_string(SIGINT);
    Trial trial({"actor listen app", 1, sh("\"$@\"; exit $?") + " sh " + init + rule});
    INFO(trial.story());
    trial.await_rest();
    const pid_t pid = await_process(trial.container(), init);
    for (const auto& [sent, forwarded] : {std::pair{SIGTTIN, SIGTERM}, {SIGTTOU, SIGINT}}) {
      REQUIRE(kill(pid, sent) == 0);
      await_state(pid, 'T');
      trial.container().await(got("app", forwarded));
      REQUIRE(kill(pid, SIGCONT) == 0);
      eventually("it has taken SIGCONT", [&] { return has_no_signal_pending(pid); });
    }
  }
}
