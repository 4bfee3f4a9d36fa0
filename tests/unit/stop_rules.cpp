// The rules of the man page's STOPPING, one by one: who gets which signal, when and why.
#include "unit/stage.h"

namespace {

struct Rules : Stage {
  Rules() { notes_slow = false; }

  // The story of a minute in which nothing more happens.
  const std::string& rest() {
    run_until(minute);
    return story;
  }
  static Facts& in_background(Facts& job) {
    job.ignored |= signal_bit(SIGINT) | signal_bit(SIGQUIT);
    return job;
  }
  // Between two programs that wait on a pipe.
  static void join(Facts& writer, Facts& reader) {
    writer.outputs[0] = reader.input = 100 + static_cast<StreamId>(reader.pid);
    reader.waits_on_pipe = true;
  }
};

constexpr StreamId a_pipe = 7;

}  // namespace

TEST_SUITE_BEGIN("the rules of a stop");

TEST_CASE_FIXTURE(Rules, "1: the command gets the signal at once, and SIGTERM in place of one that it ignores") {
  config.stop_signals |= signal_bit(SIGQUIT);
  std::string expected = "0:SIGQUIT>2 ";
  SUBCASE("it takes it") {}
  SUBCASE("it ignores it") {
    command().ignored = signal_bit(SIGQUIT);
    expected = "0:SIGTERM>2 ";
  }
  request(SIGQUIT);
  CHECK(reasons[2] == Reason::command);
  CHECK(rest() == expected);
}

TEST_CASE_FIXTURE(Rules,
                  "2: a process waits for its parent with no timer, whether that catches the signal or ignores it") {
  SUBCASE("catches") { command().caught = term; }
  SUBCASE("ignores") { command().ignored = term; }
  SUBCASE("is a script that ignores it") { make_trap(command()).ignored = term; }
  add(3, 2).listens = true;
  add(4, 2, Program::idler);
  request();
  run_until(hour);
  CHECK(story == "0:SIGTERM>2 ");
  CHECK(reasons[3] == Reason::left_to_parent);
}

TEST_CASE_FIXTURE(Rules, "3: while the command lives, an orphan is left alone, however old") {
  command().caught = term;
  add(3, 2);
  add(4, 3);
  request();
  add(5, 1);
  end(3);
  run_until(minute);
  end(2);
  CHECK(story == "0:SIGTERM>2 60000:SIGTERM>4 60000:SIGTERM>5 ");
}

TEST_CASE_FIXTURE(Rules, "4: a daemon that drops its handler with no signal above it gets its own") {
  add(3, 1).caught = command().caught = term;
  request();
  run_until(second);
  world[3].caught = 0;
  end(2);
  CHECK(rest() == "0:SIGTERM>2 1000:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "4: a process that has dropped its handler gets no signal, not even at the last call") {
  config.grace = 2 * minute;
  command().caught = add(3, 2).caught = term;
  request();
  world[3].caught = 0;
  end(2);
  run_until(119 * second);
  CHECK(story == "0:SIGTERM>2 ");
  CHECK(reasons[3] == Reason::passed_on);
}

TEST_CASE_FIXTURE(Rules, "4: a handler that goes with an exec was not dropped") {
  command().caught = add(3, 2).caught = term;
  request();
  world[3].caught = 0;
  world[3].name = {"next"};
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "4: nor was it by a job that ignored the group's signal just before its exec") {
  config.signal_to = SignalTo::group_all;
  make_trap(command());
  Facts& job = in_background(make_trap(add(3, 2)));
  job.forked = true;
  job.state = 'R';
  request(SIGINT);
  job.forked = false;
  job.caught = 0;
  run_until(millisecond);
  CHECK(story == "0:SIGINT>-2 1:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "4: a process born after the request waits for its parent's end, and --drain from its start") {
  config.head_start = second;
  make_trap(command());
  request();
  add_sleep(3, 2);
  std::string expected = "0:SIGTERM>2 5010:SIGTERM>3 ";
  SUBCASE("a parent that ends soon") { run_until(2 * second); }
  SUBCASE("one that ends late") {
    run_until(20 * second);
    expected = "0:SIGTERM>2 20000:SIGTERM>3 ";
  }
  end(2);
  CHECK(rest() == expected);
}

TEST_CASE_FIXTURE(Rules, "4: under --drain never, such a process is neither signalled nor killed") {
  config.drain = never;
  config.drain_given = true;
  make_trap(command());
  request();
  add(3, 2).group = 3;
  end(2);
  CHECK(rest() == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "4: what a script with no trap forked just as the signal came gets it at once") {
  command().program = Program::script;
  request();
  add(3, 2);
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "4: so does the late child of one that dies of its signal") {
  command().caught = term;
  add(3, 2, Program::script);
  request();
  add(4, 3);
  run_until(second);
  end(2);
  end(3);
  CHECK(rest() == "0:SIGTERM>2 1000:SIGTERM>3 1000:SIGTERM>4 ");
}

TEST_CASE_FIXTURE(Rules, "4: a log filter gets it 100 ms after the last of its writers has ended") {
  add(3, 2).outputs[0] = add(4, 2).outputs[1] = add(5, 2).input = a_pipe;
  request();
  end(2);
  end(3);
  run_until(9 * second);
  CHECK(reasons[5] == Reason::log_filter);
  end(4);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 0:SIGTERM>4 9100:SIGTERM>5 ");
}

TEST_CASE_FIXTURE(Rules, "4: no writer holds a filter back that would never end without it") {
  config.drain = never;
  add(3, 2).input = a_pipe;
  std::string expected = "0:SIGTERM>2 0:SIGTERM>3 0:SIGTERM>4 ";
  SUBCASE("one that ignores the signal") { add(4, 2).ignored = term; }
  SUBCASE("one in a ring") { world[3].outputs[0] = add(4, 2).input = a_pipe + 1; }
  SUBCASE("its own child") {
    add(4, 3);
    expected = "0:SIGTERM>2 0:SIGTERM>3 ";
  }
  world[4].outputs[0] = a_pipe;
  request();
  end(2);
  CHECK(rest() == expected);
}

TEST_CASE_FIXTURE(Rules, "2: a filter whose parent lives is still that parent's to stop") {
  command().caught = term;
  add(3, 2).outputs[0] = add(4, 2).input = a_pipe;
  request();
  end(3);
  CHECK(rest() == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "4: one that ignores the signal is killed with its like, and its other children go on") {
  add(3, 2).ignored = add(4, 3).ignored = term;
  add(5, 3).caught = term;
  request();
  run_until(second);
  end(2);
  CHECK(rest() == "0:SIGTERM>2 1000:SIGTERM>3 6000:SIGKILL>3 6000:SIGKILL>4 6001:SIGTERM>5 ");
  CHECK(reasons[5] == Reason::parent_ended);
}

TEST_CASE_FIXTURE(Rules, "4: a log filter and a daemon wait for one that ignores the signal, until it is killed") {
  add(3, 2).ignored = term;
  join(world[3], add(4, 2));
  add(5, 1).group = 5;
  request();
  end(2);
  run_until(5 * second);
  CHECK(story == "0:SIGTERM>2 0:SIGTERM>3 5000:SIGKILL>3 ");
}

TEST_CASE_FIXTURE(Rules, "4: a reader and its children do not keep the daemon waiting that writes to it") {
  join(add(3, 1), add(4, 2));
  add(5, 4);
  request();
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "4: a dead script's background job waits for its foreground command, within the head start") {
  command().program = Program::script;
  in_background(add(3, 2));
  add(4, 2, Program::script);
  add(5, 4).caught = term;
  request();
  end(2);
  end(4);
  std::string last = "5000:SIGTERM>3 ";
  SUBCASE("a long save") {}
  SUBCASE("a short one") {
    run_until(second);
    end(5);
    last = "1000:SIGTERM>3 ";
  }
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>4 0:SIGTERM>5 " + last);
}

TEST_CASE_FIXTURE(Rules, "4: an orphan with a handler that has run may have had the signal from its script's trap") {
  make_trap(command()).waits_for_jobs = true;
  add(3, 2).caught = add(4, 2).caught = term;
  add(5, 2);
  request();
  ++world[3].sleeps;
  ++world[5].sleeps;
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>4 0:SIGTERM>5 5000:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "5: an idler that a trap is stuck behind gets it at once") {
  make_trap(command()).waits_at = 100;
  add_sleep(3, 2, 6 * second);
  SUBCASE("alone") {}
  SUBCASE("with a log filter") { join(world[3], add(4, 2)); }
  SUBCASE("while the shell has SIGCHLD pending") { command().pending = signal_bit(SIGCHLD); }
  request();
  run_until(second);
  CHECK(story == "0:SIGTERM>2 1:SIGTERM>3 ");
  CHECK(reasons[3] == Reason::idler_behind_trap);
}

TEST_CASE_FIXTURE(Rules, "5: so does one whose log filter still had the script's handler at the request") {
  make_trap(command());
  add_sleep(3, 2);
  make_trap(add(4, 2)).forked = true;
  request();
  world[4].program = Program::other, world[4].caught = 0, world[4].forked = false;
  join(world[3], world[4]);
  run_until(second);
  CHECK(story == "0:SIGTERM>2 1:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "5: no other idler does") {
  make_trap(command()).waits_at = 100;
  add_sleep(3, 2);
  SUBCASE("a sleep of 5 s") { world[3].idles_for = 5 * second; }
  SUBCASE("a long one with 5 s left") { world[3].started -= hour - 5 * second, command().started -= hour; }
  SUBCASE("a background job, by its signals") { in_background(world[3]); }
  SUBCASE("a background job, by its stdin") { world[3].reads_null = true; }
  SUBCASE("one that an older command came before") { add(4, 2); }
  SUBCASE("one that holds an app's stdin open") { join(world[3], add(4, 2)), world[4].caught = term; }
  SUBCASE("or a job's") { join(world[3], add(4, 2)), world[4].waits_on_pipe = false; }
  SUBCASE("in `wait`") { command().waits_for_jobs = true; }
  SUBCASE("below a program") { command().program = Program::other; }
  SUBCASE("under --signal-to child") { config.signal_to = SignalTo::child; }
  request();
  run_until(4 * second);
  CHECK(story == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "5: a trap that has moved on, or started something, is not stuck") {
  make_trap(command()).waits_at = 100;
  add_sleep(3, 2);
  request();
  SUBCASE("moved on") { command().waits_at = 200; }
  SUBCASE("started something") { add(4, 2); }
  run_until(4 * second);
  CHECK(story == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "5: a sleep that was cut short is told of once, and only if its script goes on") {
  make_trap(command());
  add_sleep(3, 2);
  request();
  run_until(10 * millisecond);
  end(3);
  int expected = 1;
  SUBCASE("it goes on") {}
  SUBCASE("it ends") { end(2), expected = 0; }
  rest();
  CHECK(scripts_gone_on == expected);
}

TEST_CASE_FIXTURE(Rules, "5: a server that a trap is stuck behind gets it when the head start ends") {
  make_trap(command());
  add(3, 2);
  add(4, 3).listens = true;
  SUBCASE("by default") {}
  SUBCASE("with a last call to come") { config.grace = hour; }
  request();
  CHECK(rest() == "0:SIGTERM>2 5000:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "5: any other foreground command is a job, and may finish, whatever handlers it has") {
  make_trap(command());
  add(3, 2).caught = term;
  request();
  CHECK(rest() == "0:SIGTERM>2 ");
  CHECK(reasons[3] == Reason::job_behind_trap);
}

TEST_CASE_FIXTURE(Rules, "5: when nothing is left but scripts and idlers, those get it, parents first") {
  make_trap(command()).waits_for_jobs = true;
  add(3, 2, Program::script);
  add_sleep(4, 3, 6 * second);
  join(add(5, 2, Program::idler), add(6, 2));
  add(7, 2).caught = term;
  request();
  run_until(7 * second);
  end(7);
  CHECK(rest() == "0:SIGTERM>2 7050:SIGTERM>3 7050:SIGTERM>5 7051:SIGTERM>4 ");
}

TEST_CASE_FIXTURE(Rules, "5: anything else in the tree keeps the idlers") {
  make_trap(command()).waits_for_jobs = true;
  add(3, 2, Program::idler);
  SUBCASE("a daemon") { add(4, 1); }
  SUBCASE("a loop of short sleeps") { add(4, 2, Program::script), add_sleep(5, 4, 5 * second); }
  SUBCASE("a script between two commands") { add(4, 2, Program::script); }
  SUBCASE("a script that runs") { add(4, 2, Program::script).state = 'R', add(5, 4, Program::idler); }
  SUBCASE("an app that reads from the idler") { join(world[3], add(4, 2)), world[4].caught = term; }
  SUBCASE("a script that the trap started") { request(), add(4, 2, Program::script), add_sleep(5, 4); }
  SUBCASE("a sleep that the trap started") { request(), add_sleep(4, 2); }
  if (story.empty()) request();
  CHECK(rest() == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "a --head-start that was given ends for the whole group, and for no other") {
  config.head_start = 3 * second;
  command().caught = term;
  add(3, 2);
  add(4, 2).group = 4;
  request();
  CHECK(rest() == "0:SIGTERM>2 3000:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "the last call reaches all who have had no signal, bystanders too") {
  config.grace = 6 * second;
  std::string expected = "0:SIGTERM>2 4000:SIGTERM>3 4000:SIGTERM>4 6000:SIGKILL>2 ";
  SUBCASE("2 s before the kill") {}
  SUBCASE("or half-way") {
    config.grace = 2 * second;
    expected = "0:SIGTERM>2 1000:SIGTERM>3 1000:SIGTERM>4 2000:SIGKILL>2 ";
  }
  SUBCASE("but not under --head-start never") {
    config.head_start = never;
    expected = "0:SIGTERM>2 6000:SIGKILL>2 ";
  }
  command().caught = term;
  add(3, 2).group = 3;
  add(4, 0).group = 4;
  request();
  run_until(config.grace.value_or(0));
  CHECK(story == expected);
}

TEST_CASE_FIXTURE(Rules, "bystanders get SIGTERM once the work has gone, and have no limit") {
  config.stop_signals |= signal_bit(SIGQUIT);
  add(3, 2).caught = signal_bit(SIGQUIT);
  add(4, 1).caught = term;
  request(SIGQUIT);
  end(2);
  run_until(20 * second);
  end(3);
  CHECK(rest() == "0:SIGQUIT>2 0:SIGQUIT>3 20000:SIGTERM>4 ");
}

TEST_CASE_FIXTURE(Rules, "an exec session, which never had a parent here, is not said to have lost one") {
  add(3, 0).group = 3;
  request();
  end(2);
  run_until(second);
  CHECK(reasons[3] == Reason::exec_session);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "SIGKILL is for those who take no notice, after --drain") {
  Facts& deaf = add(3, 2);
  SUBCASE("ignored") { deaf.ignored = term; }
  SUBCASE("blocked and pending") { deaf.blocked = deaf.pending = term; }
  SUBCASE("no permission") { deaf.no_permission = true; }
  request();
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 5000:SIGKILL>3 5000:SIGKILL>-1 ");
}

TEST_CASE_FIXTURE(Rules, "an exec session with a terminal has --drain, also once it has lost that terminal") {
  Facts& session = add(3, 0);
  session.caught = term;
  session.has_terminal = true;
  request();
  end(2);
  session.has_terminal = false;
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 5000:SIGKILL>-1 ");
}

TEST_CASE_FIXTURE(Rules, "however short --drain is, a process has a second to take a signal that it blocks") {
  config.drain = 0;
  config.drain_given = true;
  add(3, 2).blocked = term;
  request();
  end(2);
  world[3].pending = term;
  run_until(990 * millisecond);
  SUBCASE("it takes it, and saves") {
    world[3].pending = 0;
    CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 ");
  }
  SUBCASE("it never does") {
    run_until(1050 * millisecond);
    CHECK(story.ends_with(":SIGKILL>-1 "));
  }
}

TEST_CASE_FIXTURE(Rules,
                  "a parent that was last seen about to take its signal leaves its child all the time it needs") {
  command().blocked = term;
  request();
  command().pending = term;
  run_until(10 * millisecond);
  add(3, 2).caught = term;
  run_until(20 * millisecond);
  end(2);
  CHECK(rest() == "0:SIGTERM>2 5020:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "a signal waits up to 500 ms for a child that runs with its parent's handler") {
  add(3, 2).caught = term;
  world[3].forked = true;
  world[3].state = 'R';
  request();
  end(2);
  CHECK(rest() == "0:SIGTERM>2 500:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "an interactive shell is hung up once its jobs have saved") {
  command().program = Program::interactive_shell;
  add(3, 2).caught = term;
  request();
  run_until(9 * second);
  end(3);
  run_until(9 * second + 100 * millisecond);
  CHECK(story.starts_with("0:SIGTERM>2 0:SIGTERM>3 90"));
  CHECK(story.ends_with(":SIGHUP>2 "));
}

TEST_CASE_FIXTURE(Rules, "an interactive shell that a worker runs is left to that worker") {
  command().caught = term;
  add(3, 2, Program::interactive_shell);
  request();
  CHECK(rest() == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "a pid that comes round again is a new process") {
  add(3, 2);
  request();
  end(2);
  now = second;
  add(3, 1);
  run_until(2 * second);
  CHECK(story == "0:SIGTERM>2 0:SIGTERM>3 1000:SIGTERM>3 ");
}

TEST_SUITE_END();
