// Stops that must end, and with a status that tells what happened.
#include "stops/trial.h"

using namespace support;
using namespace stops;

TEST_SUITE_BEGIN("endings");

TEST_CASE("a daemon that drops its handler during the stop, with no signal from anyone, gets SIGTERM in its turn") {
  const Files files{
      {"daemon", "trap 'echo trapped' TERM; mimic job daemon 100; trap - TERM; echo dropped; sleep 999; :"}};
  Plans plans = in_each_shell(daemonize + std::string("SHELL daemon; exec mimic app app 1500"), 2);
  for (Plan& plan : plans) plan.files = files;
  for (Trial& trial : stop_all(plans)) {
    INFO(trial.story());
    CHECK_ORDER(trial.container().output(), "dropped", "app finished");
    CHECK(trial.status() == 0);
    CHECK_FALSE(trial.said("killing"));
  }
}

TEST_CASE("a pager that was left open in an exec session has the drain time, and the status stays the command's") {
  Trial trial({"mimic app app 100"});
  must("seq 1000 >new; : >old");
  Child session = trial.container().enter("TERM=xterm GIT_PAGER=less exec git diff --no-index old new", on_terminal);
  session.await("1,1000");
  trial.await_rest();
  trial.request();
  CHECK(trial.status() == 0);
  CHECK(trial.seconds() >= 5);
  CHECK(trial.said("killing"));
}

TEST_CASE("an editor that Ctrl-Z has suspended in an exec session ends") {
  for (const std::string init : {"podinit -- sleep 999", "podinit --pause"}) {
    for (int round = 0; round < 15; ++round) {
      Container container(init);
      container.await_idle();
      Child session = container.enter("TERM=xterm exec bash --norc +o history -i", on_terminal);
      session.type("vim.tiny -n -u NONE file\n");
      session.await("New");
      session.type("\032");
      session.await("Stopped");
      CHECK(container.stop() == (has(init, "pause") ? 0 : 128 + SIGTERM));
    }
  }
}

TEST_CASE("a request does not lift the drain time of what a finished job has left") {
  for (Plan plan : in_each_shell("actor listen leftover & read line; exit 0")) {
    plan.open_stdin = true;
    Trial trial(plan);
    trial.await_rest();
    trial.container().type("\n");
    trial.container().await(got("leftover", SIGTERM));
    trial.request();
    CHECK(trial.status() == 0);
  }
}

TEST_CASE("-e 143 hides no save that fails behind a script, and a save that succeeds is not passed up") {
  for (const auto& [on_term, init, status] : {std::tuple{"exit 3", "podinit -e 143", 3},
                                              {"exit 0", "podinit -e 143", 0},
                                              {"exit 0", "podinit", 128 + SIGTERM}}) {
    Plans plans = in_each_shell("SHELL app; :", 1, init) + in_each_shell("SHELL -c 'SHELL app; :'; :", 1, init);
    for (Plan& plan : plans) {
      plan.files = {
          {"app", "trap '" + std::string(on_term) + "' TERM; mkfifo f; exec 3<>f; echo ready; read line <&3"}};
    }
    for (Trial& trial : stop_all(plans)) {
      INFO(trial.story());
      CHECK(trial.status() == status);
    }
  }
}

// The manual states this as part of the price.
TEST_CASE("the app of a launcher that passes SIGTERM on and exits at once gets a second one") {
  Trial trial({"mimic launcher yarn actor listen app", 2});
  trial.await_rest();
  const pid_t app = await_process(trial.container(), "actor listen");
  // Two signals would merge if the app had no time to take the first.
  REQUIRE(kill(trial.container().pid(), SIGSTOP) == 0);
  REQUIRE(kill(await_process(trial.container(), "mimic launcher"), SIGTERM) == 0);
  trial.container().await(got("app", SIGTERM));
  trial.request();
  REQUIRE(kill(trial.container().pid(), SIGCONT) == 0);
  trial.container().await(got("app", SIGTERM), 2);
  kill(app, SIGKILL);
}

TEST_CASE("in a script, --exec starts Redis as another user, and Redis stays until the stop") {
  SKIP_UNLESS(is_real_root(), needs_root);
  const std::string script =
      "podinit --exec --user nobody -- redis-server --daemonize yes --save 1000 1 --pidfile $PWD/pid >/dev/null\n"
      "podinit --exec --wait-for redis://localhost -q redis-cli set key kept; echo ready; sleep 999; :";
  for (Trial& trial : stop_all(in_each_shell(script))) {
    INFO(trial.story());
    CHECK(trial.status() == 128 + SIGTERM);
    CHECK(has(trial.file("dump.rdb"), "kept"));
  }
}
