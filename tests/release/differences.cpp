// Each difference that docs/migrating.md lists, seen from both sides.
#include "release/peers.h"

using namespace support;
using namespace peers;

TEST_SUITE_BEGIN("differences");

TEST_CASE("only podinit lets an app behind a wrapper save, under every name") {
  for (const std::string name : names) {
    CAPTURE(name);
    Container theirs = start_under(real(name), "actor app app gate; echo done");
    CHECK(theirs.stop() == 143);
    CHECK_LACKS(theirs.output(), "saved");
    Container ours = start_under(stand_in(name), "actor app app 20; echo done");
    CHECK(ours.stop() == 143);
    check_only_saved(ours, "app");
  }
}

TEST_CASE("only podinit warns a daemon that the command leaves behind") {
  const std::string script = "setsid -f actor app app 20; read line; exit 3";
  for (const std::string name : names) {
    for (const std::string& init : {real(name), stand_in(name)}) {
      CAPTURE(init);
      Container container = start_under(init, script);
      container.type("\n");
      CHECK(container.finish() == 3);
      CHECK(has(container.output(), "app saved") == (init != real(name)));
    }
  }
}

TEST_CASE("--drain 0 exits with the command, as they do") {
  Container container =
      start_under("env PODINIT_DRAIN=0 " + stand_in("tini"), "actor app app gate & read line; exit 3");
  container.type("\n");
  CHECK(container.finish() == 3);
  CHECK_LACKS(container.output(), "saved");
}

TEST_CASE("only podinit stops an interactive shell") {
  for (const std::string name : names) {
    CAPTURE(name);
    const std::string shell = "PS1='ready> ' TERM=dumb HISTFILE= exec bash --norc -i";
    Container theirs = start_under(real(name), shell, 1, on_terminal);
    theirs.send(SIGTERM);
    settle_any_init(theirs);
    theirs.type("echo $((6 * 7)) lives\n");
    theirs.await("42 lives");
    CHECK(theirs.alive());
    Container ours = start_under(stand_in(name), shell, 1, on_terminal);
    await_state(await_process(ours, "bash"), 'S');
    CHECK(ours.stop() == 129);
  }
}

TEST_CASE("only podinit wakes a suspended command for its stop") {
  for (const std::string name : names) {
    for (const std::string& init : {real(name), stand_in(name)}) {
      CAPTURE(init);
      Container container = start_under(init, "exec actor app app 0");
      const pid_t app = await_process(container, "actor app");
      REQUIRE(kill(app, SIGSTOP) == 0);
      await_state(app, 'T');
      container.send(SIGTERM);
      if (init == real(name)) {
        eventually("the signal is pending", [&] { return status_field(app, "ShdPnd") == "0000000000004000"; });
        CHECK(status_field(app, "State").starts_with('T'));
      } else {
        CHECK(container.finish() == 0);
      }
    }
  }
}

TEST_CASE("under its own name podinit sends a reload to the command alone, and a stop to its group") {
  Container container = start_under("podinit --head-start 100ms", "actor listen helper & exec actor listen main", 2);
  container.send(SIGHUP);
  container.await(got("main", SIGHUP));
  container.send(SIGTERM);
  container.await(got("helper", SIGTERM));
  CHECK_LACKS(container.output(), got("helper", SIGHUP));
}

TEST_CASE("podinit's own failures have statuses of their own") {
  struct Statuses {
    std::string name;
    int bad_option, not_executable, not_found;
  };
  write_file("plain", "");
  for (const Statuses& theirs : {Statuses{"tini", 1, 126, 127}, {"dumb-init", 1, 2, 2}, {"catatonit", 1, 1, 1}}) {
    for (const Statuses& expected :
         {Statuses{real(theirs.name), theirs.bad_option, theirs.not_executable, theirs.not_found},
          {stand_in(theirs.name), 125, 126, 127}}) {
      CAPTURE(expected.name);
      CHECK(run_as_init(expected.name + " -Z true").status == expected.bad_option);
      CHECK(run_as_init(expected.name + " ./plain").status == expected.not_executable);
      CHECK(run_as_init(expected.name + " no-such-program").status == expected.not_found);
    }
  }
}

TEST_CASE("everything after the command is the command's, where tini and catatonit go on reading options") {
  for (const std::string name : {"tini", "catatonit"}) {
    CHECK(run_as_init(real(name) + " echo -g -- word").output == "word\n");
    CHECK(run_as_init(stand_in(name) + " echo -g -- word").output == "-g -- word\n");
  }
}

TEST_CASE("podinit refuses a shortened option and a rewrite that cannot work, which dumb-init accepts") {
  for (const std::string options : {" --single", " -r 9:15", " -r 17:0"}) {
    CAPTURE(options);
    CHECK(run_under(real("dumb-init") + options, "true").status == 0);
    CHECK(run_under(stand_in("dumb-init") + options, "true").status == 125);
  }
}

TEST_CASE("TINI_KILL_PROCESS_GROUP=0 means off to podinit, and on to tini") {
  for (const std::string& init : {real("tini"), stand_in("tini")}) {
    CAPTURE(init);
    Container container =
        start_under("env TINI_KILL_PROCESS_GROUP=0 " + init, "actor listen helper & exec actor listen main", 2);
    container.send(SIGUSR1);
    container.await(got("main", SIGUSR1));
    REQUIRE(kill(await_process(container, "actor listen helper"), SIGRTMAX) == 0);
    container.await(got("helper", SIGRTMAX));
    CHECK(has(container.output(), got("helper", SIGUSR1)) == (init == real("tini")));
  }
}

TEST_CASE("podinit removes the variables that it read") {
  for (const auto& [name, variable] : {std::pair{"tini", "TINI_SUBREAPER"}, {"dumb-init", "DUMB_INIT_SETSID"}}) {
    const std::string with = std::string("env ") + variable + "=1 ";
    const std::string script = std::string("echo \"<$") + variable + ">\"";
    CHECK(run_under(with + real(name), script).output == "<1>\n");
    CHECK(run_under(with + stand_in(name), script).output == "<>\n");
  }
}

TEST_CASE("podinit logs to stderr, where tini's -v writes to stdout") {
  CHECK_FALSE(run_under(real("tini") + " -v 2>/dev/null", "true").output.empty());
  CHECK(run_under(stand_in("tini") + " -v 2>/dev/null", "true").output.empty());
}

TEST_CASE("below another PID 1, podinit has no warning to give") {
  CHECK_HAS(run_as_init(sh(real("tini") + " true; exit")).output, "not running as PID 1");
  CHECK(run_as_init(sh(stand_in("tini") + " true; exit")).output.empty());
}

TEST_CASE("the command always leads a group and never a session, unlike under dumb-init") {
  const std::string script =
      "read -r pid _ _ _ group session _ </proc/$$/stat; echo $((pid == group)) $((pid == session))";
  CHECK(run_under(real("dumb-init"), script).output == "1 1\n");
  CHECK(run_under(real("dumb-init") + " -c", script).output == "0 0\n");
  CHECK(run_under(stand_in("dumb-init"), script).output == "1 0\n");
  CHECK(run_under(stand_in("dumb-init") + " -c", script).output == "1 0\n");
}

TEST_CASE("a signal that the init found ignored is not ignored in the command, unlike under tini and catatonit") {
  for (const std::string name : {"tini", "catatonit"}) {
    CHECK(run_under("env --ignore-signal=USR1 " + real(name), "kill -USR1 $$").status == 0);
    CHECK(run_under("env --ignore-signal=USR1 " + stand_in(name), "kill -USR1 $$").status == 128 + SIGUSR1);
  }
}

TEST_CASE("started from a shell, podinit gives the prompt back on Ctrl-Z, unlike tini and catatonit") {
  write_file("job", "echo started; read line; echo \"<$line>\"\n");
  for (const std::string& init : everyone()) {
    if (init == real("dumb-init")) continue;  // which suspends itself too
    CAPTURE(init);
    Container shell("env PS1='prompt> ' TERM=dumb HISTFILE= TINI_SUBREAPER=1 bash --norc -i", on_terminal);
    shell.await("prompt> ");
    shell.type(init + " sh job\n");
    shell.await("started");
    const pid_t job = await_process(shell, "sh job");
    shell.type("\032");
    if (init == real("tini") || init == real("catatonit")) {
      watch_for_a_while();  // a shell that still waits gives no sign of that
      CHECK_LACKS(shell.output(), "Stopped");
      continue;
    }
    shell.await("prompt> ", 2);
    shell.type("fg\n");
    await_state(job, 'S');
    shell.type("hello\n");
    shell.await("<hello>");
  }
}

TEST_CASE("wait-for-it's timeout of 0 is never, since --wait-timeout 0 gives up at once") {
  CHECK(run_as_init("podinit --wait-timeout 0 --wait-for $PWD/late true").status == 124);
  Container container("podinit --wait-timeout never --wait-for $PWD/late -- echo started");
  container.await("late");
  open_gate("late");
  CHECK(container.finish() == 0);
  CHECK_HAS(container.output(), "started\n");
}

TEST_CASE("Ctrl-Z suspends a job of an interactive shell, unlike under catatonit") {
  for (const std::string& init : both("catatonit")) {
    CAPTURE(init);
    Container shell = start_under(init, "PS1='ready> ' TERM=dumb HISTFILE= exec bash --norc -i", 1, on_terminal);
    shell.type("sleep 100\n");
    const pid_t job = await_process(shell, "sleep 100");
    shell.type("\032");
    shell.await("^Z");
    if (init.starts_with(real("catatonit"))) {
      watch_for_a_while();  // a job that takes no notice of Ctrl-Z gives no sign of that
      CHECK_FALSE(status_field(job, "State").starts_with('T'));
    } else {
      await_state(job, 'T');
    }
  }
}
