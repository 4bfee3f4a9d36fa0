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
  // For a script that started long before the children that are added next.
  static void age(Facts& script) { script.started -= minute; }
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

TEST_CASE_FIXTURE(Rules, "2: a process that has dropped its handler gets no signal, not even at the last call") {
  config.grace = 2 * minute;
  command().caught = add(3, 2).caught = term;
  request();
  world[3].caught = 0;
  end(2);
  run_until(119 * second);
  CHECK(story == "0:SIGTERM>2 ");
  CHECK(reasons[3] == Reason::passed_on);
}

TEST_CASE_FIXTURE(Rules, "2: a handler that goes with an exec was not dropped") {
  command().caught = add(3, 2).caught = term;
  request();
  world[3].caught = 0;
  world[3].name = {"next"};
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "2: nor was it by a job that ignored the group's signal just before its exec") {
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

TEST_CASE_FIXTURE(Rules, "3: a process born after the request waits for its parent's end, and then for --drain") {
  config.head_start = second;
  make_trap(command());
  request();
  add(3, 2, Program::idler);
  run_until(20 * second);
  CHECK(reasons[3] == Reason::work_of_stopping);
  end(2);
  CHECK(rest() == "0:SIGTERM>2 25000:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "3: what a script with no trap forked just as the signal came gets it at once") {
  command().program = Program::script;
  request();
  add(3, 2);
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "3: so does the late child of one that dies of its signal") {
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

TEST_CASE_FIXTURE(Rules, "4: a filter whose parent lives is still that parent's to stop") {
  command().caught = term;
  add(3, 2).outputs[0] = add(4, 2).input = a_pipe;
  request();
  end(3);
  CHECK(rest() == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "5: a process gets it at once if its parent has ended, or ignores it") {
  add(3, 2).ignored = term;
  add(4, 3);
  request();
  run_until(second);
  end(2);
  CHECK(story == "0:SIGTERM>2 1000:SIGTERM>3 1000:SIGTERM>4 ");
  CHECK(reasons[3] == Reason::parent_ended);
  CHECK(reasons[4] == Reason::parent_ignores);
}

TEST_CASE_FIXTURE(Rules, "5: a dead script's background job waits for its foreground command, within the head start") {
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

TEST_CASE_FIXTURE(Rules, "5: an orphan with a handler that has run may have had the signal from its script's trap") {
  make_trap(command()).waits_for_jobs = true;
  add(3, 2).caught = add(4, 2).caught = term;
  add(5, 2);
  request();
  ++world[3].sleeps;
  ++world[5].sleeps;
  end(2);
  CHECK(rest() == "0:SIGTERM>2 0:SIGTERM>4 0:SIGTERM>5 5000:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "6: an idler that a trap is stuck behind gets it at once") {
  make_trap(command()).waits_at = 100;
  add(3, 2, Program::idler);
  request();
  run_until(second);
  CHECK(story == "0:SIGTERM>2 1:SIGTERM>3 ");
  CHECK(reasons[3] == Reason::idler_behind_trap);
}

TEST_CASE_FIXTURE(Rules, "6: no other idler does") {
  make_trap(command()).waits_at = 100;
  add(3, 2, Program::idler);
  SUBCASE("a short sleep") { world[3].program = Program::short_sleep; }
  SUBCASE("a background job, by its signals") { in_background(world[3]); }
  SUBCASE("a background job, by its stdin") { world[3].reads_null = true; }
  SUBCASE("one that an older command came before") { add(4, 2); }
  SUBCASE("in `wait`") { command().waits_for_jobs = true; }
  SUBCASE("below a program") { command().program = Program::other; }
  SUBCASE("under --signal-to child") { config.signal_to = SignalTo::child; }
  request();
  run_until(4 * second);
  CHECK(story == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "6: a trap that has moved on, or started something, is not stuck") {
  make_trap(command()).waits_at = 100;
  add(3, 2, Program::idler);
  request();
  SUBCASE("moved on") { command().waits_at = 200; }
  SUBCASE("started something") { add(4, 2); }
  run_until(4 * second);
  CHECK(story == "0:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "7: a server that a trap is stuck behind gets it when the head start ends") {
  make_trap(command());
  add(3, 2);
  SUBCASE("by a port in its tree") {
    age(command());
    add(4, 3).listens = true;
  }
  SUBCASE("by its age and a handler in its tree") { add(4, 3).caught = term; }
  request();
  CHECK(rest() == "0:SIGTERM>2 5000:SIGTERM>3 ");
}

TEST_CASE_FIXTURE(Rules, "7: any other foreground command is a job, and may finish") {
  make_trap(command());
  add(3, 2);
  SUBCASE("with no handler") {}
  SUBCASE("with one, late in its script's life") {
    age(command());
    world[3].caught = term;
  }
  request();
  CHECK(rest() == "0:SIGTERM>2 ");
  CHECK(reasons[3] == Reason::job_behind_trap);
}

TEST_CASE_FIXTURE(Rules, "7: a handler for SIGINT alone makes no server, even where that is the signal") {
  command().program = Program::script;
  command().caught = add(3, 2).caught = signal_bit(SIGINT);
  request(SIGINT);
  CHECK(rest() == "0:SIGINT>2 ");
}

TEST_CASE_FIXTURE(Rules, "7: any idler gets it then, and a script that runs only idlers and writes nothing") {
  make_trap(command()).waits_for_jobs = true;
  add(3, 2, Program::script);
  add(4, 3, Program::idler);
  add(5, 2, Program::script);
  add(6, 5, Program::idler);
  request();
  ++world[5].written;
  CHECK(rest() == "0:SIGTERM>2 5000:SIGTERM>3 5000:SIGTERM>4 5000:SIGTERM>6 ");
}

TEST_CASE_FIXTURE(Rules, "8: any other waits for its parent, with no timer; even an idler below a program") {
  command().caught = term;
  add(3, 2);
  add(4, 2, Program::idler);
  request();
  run_until(hour);
  CHECK(story == "0:SIGTERM>2 ");
  CHECK(reasons[3] == Reason::left_to_parent);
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

TEST_CASE_FIXTURE(Rules, "SIGKILL is for those who take no notice, and for what they start, after --drain") {
  Facts& deaf = add(3, 2);
  SUBCASE("ignored") { deaf.ignored = term; }
  SUBCASE("blocked and pending") { deaf.blocked = deaf.pending = term; }
  SUBCASE("no permission") { deaf.no_permission = true; }
  request();
  end(2);
  if (deaf.blocked == 0) add(4, 3).caught = term;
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

TEST_CASE_FIXTURE(Rules, "a signal waits up to 20 ms for a running script with a trap") {
  make_trap(command()).state = 'R';
  request();
  CHECK(rest() == "20:SIGTERM>2 ");
}

TEST_CASE_FIXTURE(Rules, "those below a running script wait with it, however short the head start") {
  std::string expected = "20:SIGTERM>-2 ";
  SUBCASE("-g") { config.signal_to = SignalTo::group_all; }
  SUBCASE("1 ms") {
    config.head_start = millisecond;
    expected = "20:SIGTERM>2 20:SIGTERM>3 20:SIGTERM>4 ";
  }
  make_trap(command()).state = 'R';
  add(3, 2).caught = term;
  add(4, 3);
  request();
  CHECK(rest() == expected);
}

TEST_CASE_FIXTURE(Rules, "under -g, one that is orphaned during that wait gets no signal ahead of its group") {
  config.signal_to = SignalTo::group_all;
  make_trap(command()).state = 'R';
  add(3, 2);
  add(4, 3).caught = term;
  request();
  end(3);
  CHECK(rest() == "20:SIGTERM>-2 ");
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

TEST_CASE_FIXTURE(Rules, "a command that kept the signal blocked until it was killed counts as having ignored it") {
  config.timeout = second;
  config.head_start = never;
  config.holds = hold_failure;
  command().blocked = term;
  start();
  run_until(second);
  command().pending = term;
  add(3, 2);
  run_until(6 * second);
  world[3].parent_pid = 1;
  send({Kind::ended, 128 + SIGKILL});
  CHECK(story == "1000:SIGTERM>2 6000:SIGKILL>2 ");
  CHECK(memory.find(3)->standing.of_deaf_parent);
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
