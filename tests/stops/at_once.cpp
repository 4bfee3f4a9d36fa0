// Stops that wait for nothing. Each must end before podinit's first word on a slow stop, with its timers and without.
#include "stops/trial.h"

using namespace support;
using namespace stops;

namespace {

Plans with_and_without_timers(const std::string& script) {
  return in_each_shell(script) + in_each_shell(script, 1, without_timers);
}

void require_prompt_end(Trial& trial, int status) {
  INFO(trial.story());
  // A child that its script has just killed may die in the stop, and is then named.
  const auto has_spoken = [&] {
    const std::string& output = trial.container().output();
    return occurrences(output, "podinit: ") > occurrences(output, "failed during the stop: it died of SIGKILL");
  };
  eventually("it ends, or podinit speaks", [&] { return trial.ended() || has_spoken(); });
  REQUIRE_FALSE(has_spoken());
  REQUIRE(trial.status() == status);
}

// The request comes a little later each round, after the script has begun.
void stop_in_mid_fork(const std::string& script, int rounds) {
  for (Plan plan : with_and_without_timers("echo ready; read line; echo forking; " + script)) {
    plan.open_stdin = true;
    for (int round = 0; round < rounds; ++round) {
      Trial trial(plan);
      trial.await_rest();
      trial.container().type("\n");
      trial.container().await("forking");
      for (const Stopwatch delay; delay.seconds() < round * 10e-6;) continue;
      trial.request();
      require_prompt_end(trial, 128 + SIGTERM);
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("at once");

TEST_CASE("a trap that is stuck behind an idler runs at once") {
  for (const std::string idler : {"sleep 60", "tail -f /dev/null"}) {
    for (const Plan& plan :
         with_and_without_timers("trap 'exit 0' TERM; echo ready; while :; do " + idler + "; done")) {
      Trial trial(plan);
      trial.await_rest();
      trial.request();
      require_prompt_end(trial, 0);
    }
  }
}

// bash keeps SIGCHLD pending while it waits for a foreground command.
TEST_CASE("a background job that has ended does not hide a stuck trap") {
  for (const Plan& plan : with_and_without_timers("trap 'exit 0' TERM; sleep 0.1 & echo ready; sleep 60; :")) {
    Trial trial(plan);
    trial.await_rest();
    await_process(trial.container(), "sleep 60");
    await_gone(trial.container(), "sleep 0.1");
    trial.request();
    require_prompt_end(trial, 0);
  }
}

TEST_CASE("a script with no trap that is stopped as it forks its foreground command ends at once") {
  stop_in_mid_fork("sleep 999; :", 50);
}

TEST_CASE("a script with no trap that forks without a pause ends at once") {
  stop_in_mid_fork("exec 2>/dev/null; while :; do old=$!; sleep 999 & kill -KILL $old; done", 150);
}

TEST_CASE("a script on stdin is no interactive shell, whatever its arguments look like") {
  const Files files{{"script", "trap 'exit 1' HUP; trap 'exit 7' TERM; echo ready; while :; do sleep 60; done\n"}};
  for (const std::string shell : shells) {
    for (const char* arguments : {" -s -- -i", " -s first -i", " -s -- --install", " -s first --login -il"}) {
      Trial trial({shell + arguments + " <script", 1, "podinit", files});
      trial.await_rest();
      trial.request();
      require_prompt_end(trial, 7);
    }
  }
}
