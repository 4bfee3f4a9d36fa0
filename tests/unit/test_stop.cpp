// The story of a tested stop, as the state machine tells it, and its report.
#include "test_stop/report.h"
#include "unit/stage.h"

namespace {

// Hands on to a story what the loop does.
struct Rehearsed : Stage {
  Rehearsed() { told.use_storage(room); }

  void begin() {
    told.start = Story::Start::on_cue;
    start();
    Stage::scan({});
    told.note_request(memory.table(), 2, now + epoch);
    send({Kind::signal, SIGTERM});
  }
  static Facts& named(Facts& process, Str name) {
    Text(process.name).add(name);
    return process;
  }
  void reap(Pid pid, int status) {
    const auto name = core.name_if_failed(pid, status);
    told.note_reaped({ChildChange::Kind::ended, pid, status, std::max(status - 128, 0)}, pid == 2, name,
                     memory.recall(pid), now + epoch);
    end(pid, status);
  }
  void scan(Scope scope) override {
    Stage::scan(scope);
    memory.table().presence.children |= has_zombie;
    told.note_scan(memory.table(), now + epoch);
  }
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) override {
    told.note(notice, process, verdict, terms);
  }
  void report_time_up(bool /*shows_who*/) override { told.note_time_up(memory.table(), now + epoch); }
  std::string text() {
    told.took = now;
    FixedText<8192> out;
    write_report(told, LogFormat::text, out);
    return out.c_str();
  }

  std::vector<std::byte> room = std::vector<std::byte>(Story::storage_size);
  Story told;
  bool has_zombie = false;
};

}  // namespace

TEST_CASE("a child that its parent reaped ends before that parent, though podinit notices later") {
  Rehearsed stage;
  Rehearsed::named(stage.command(), "pool").caught = Stage::term;
  Rehearsed::named(stage.add(3, 2), "worker");
  stage.begin();
  stage.run_until(2 * second);
  stage.world.erase(3);
  stage.reap(2, 0);
  CHECK(stage.text() == R"(podinit: test stop by SIGTERM
processes:
  pool[2]      catches SIGTERM
    worker[3]  has no handler for SIGTERM
timeline:
  0s     pool[2]      gets SIGTERM: it is the command
  2s     worker[3]    ends (left alone: its parent is trusted to stop it)
  2s     pool[2]      exits with 0
note:    only its parent saw whether worker[3] failed
doubt:   worker[3] may have died of the signal: only its parent saw
fix:     give it a handler; if it has one, or was a job that finished, name the work that it saves
         in PODINIT_TEST_EXPECT
verdict: UNSURE, a stop in 2s that may lose work; it ran pool, worker
)");
  stage.told.note_expectation(true, "/saved: up");
  CHECK(grade_of(stage.told) == Grade::pass);
  stage.told.note_expectation(false, "/more: no such file or directory");
  CHECK(grade_of(stage.told) == Grade::fail);
}

TEST_CASE("an end that a scan has shown keeps its place when the status comes later") {
  Rehearsed stage;
  Rehearsed::named(stage.add(3, 2), "sh");
  Rehearsed::named(stage.add(4, 3), "app").caught = Stage::term;
  stage.begin();
  stage.reap(2, 0);
  stage.world.erase(3);
  stage.world.at(4).parent_pid = 1;
  stage.run_until(10 * millisecond);
  stage.told.note_reaped({ChildChange::Kind::ended, 3, 128 + SIGTERM, SIGTERM}, false, std::nullopt, nullptr,
                         stage.now + Stage::epoch);
  const std::string text = stage.text();
  CHECK(text.find("dies of SIGTERM") < text.rfind("its parent has ended"));
  CHECK(text.find("its parent has ended") < text.find("dies of SIGTERM"));
}

TEST_CASE("at the limit nobody gets a last call, and of all who are left only the cause is a fault") {
  Rehearsed stage;
  Rehearsed::named(stage.command(), "parent").caught = Stage::term;
  for (const Pid pid : {3, 4}) Rehearsed::named(stage.add(pid, 2), "worker");
  Rehearsed::named(stage.add(5, 1), "daemon");
  stage.notes_slow = false;
  stage.begin();
  stage.run_until(10 * second);
  stage.send({Stage::Kind::out_of_time});
  CHECK(stage.story == "0:SIGTERM>2 10000:SIGKILL>2 ");
  CHECK(stage.text().ends_with(R"(
fault:   parent[2] never passed SIGTERM on to worker[3]
fix:     pass it on, or use -g; if the child was finishing a job, allow a longer grace period
verdict: FAIL, killed after 10s; it ran parent, worker, daemon
)"));
  CHECK(stage.text().find("fault:") == stage.text().rfind("fault:"));
}

TEST_CASE("a long save that has ended, and only waits to be reaped, was not killed") {
  Rehearsed stage;
  Rehearsed::named(stage.command(), "sh").program = Program::script;
  Rehearsed::named(stage.add(3, 2), "app").caught = Stage::term;
  stage.begin();
  stage.reap(2, 128 + SIGTERM);
  stage.run_until(7 * second);
  stage.world.erase(3);
  stage.has_zombie = true;
  stage.run_until(7 * second + 100 * millisecond);
  stage.told.note_reaped({ChildChange::Kind::ended, 3}, false, std::nullopt, nullptr, stage.now + Stage::epoch);
  CHECK(grade_of(stage.told) == Grade::pass);
}

TEST_CASE("with no init, a signal with no handler is dropped, and nobody else gets one") {
  Rehearsed stage;
  stage.config.as_no_init = stage.told.as_no_init = true;
  stage.config.signal_to = SignalTo::child;
  stage.notes_slow = false;
  SUBCASE("no handler") {
    stage.add(3, 2).caught = Stage::term;
    stage.begin();
    stage.send({Stage::Kind::signal, SIGHUP});
    stage.run_until(hour);
    CHECK(stage.story == "");
    stage.told.cause.add("likely cause: app waits for a reply");
    stage.send({Stage::Kind::out_of_time});
    CHECK(stage.text().find("likely cause") == std::string::npos);
  }
  SUBCASE("a stuck trap") {
    Stage::make_trap(stage.command());
    stage.add_sleep(3, 2);
    stage.begin();
    stage.run_until(hour);
    CHECK(stage.story == "0:SIGTERM>2 ");
  }
}

TEST_CASE("with no init, all is killed at the command's end, which fails the test if one of them has a handler") {
  const auto grade_with = [](Program program, SignalSet caught) {
    Rehearsed stage;
    stage.config.as_no_init = stage.told.as_no_init = true;
    stage.config.signal_to = SignalTo::child;
    stage.command().caught = Stage::term;
    stage.add(3, 2, program).caught = caught;
    stage.begin();
    stage.run_until(second);
    stage.reap(2, 0);
    CHECK(stage.story == "0:SIGTERM>2 1000:SIGKILL>-1 ");
    return grade_of(stage.told);
  };
  CHECK(grade_with(Program::other, Stage::term) == Grade::fail);
  CHECK(grade_with(Program::script, Stage::term) == Grade::fail);
  CHECK(grade_with(Program::other, 0) == Grade::unsure);
  CHECK(grade_with(Program::script, 0) == Grade::pass);
  CHECK(grade_with(Program::idler, 0) == Grade::pass);
}

TEST_CASE("to fail is to end otherwise than with 0 or by the stop's signal") {
  Rehearsed stage;
  stage.config.stop_signals |= signal_bit(SIGQUIT);
  Rehearsed::named(stage.add(3, 2), "app");
  Rehearsed::named(stage.add(4, 2), "grep");
  stage.request(SIGQUIT);
  for (const int status : {0, 128 + SIGQUIT, 128 + SIGTERM}) CHECK_FALSE(stage.core.name_if_failed(3, status));
  for (const int status : {1, 128, 128 + SIGINT, 128 + SIGKILL, 128 + SIGSEGV, 255}) {
    CHECK(stage.core.name_if_failed(3, status) == "app");
  }
  CHECK_FALSE(stage.core.name_if_failed(4, 1));
  CHECK(stage.core.name_if_failed(4, 2) == "grep");
}

TEST_CASE("no line of a report is over 100 columns, however deep the tree and odd the names") {
  Rehearsed stage;
  const std::string odd(15, '\1');
  Rehearsed::named(stage.command(), odd).caught = Stage::term;
  for (Pid pid = 3; pid < 9; ++pid) Rehearsed::named(stage.add(4000000 + pid, pid == 3 ? 2 : 3999999 + pid), odd);
  stage.begin();
  stage.send({Stage::Kind::out_of_time});
  stage.reap(4000008, 137);
  const std::string text = stage.text();
  CHECK(text.find("never passed") != std::string::npos);
  for (Str rest = text; !rest.empty();) CHECK(take_until(rest, '\n').size() <= 100);
}
