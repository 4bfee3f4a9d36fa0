// --test-stop is the loop with a runtime's part added: it asks for the stop, ends the grace period, and tells the
// story.
#pragma once

#include "run/loop.h"
#include "test_stop/cue.h"
#include "test_stop/story.h"

namespace podinit {

class Rehearsal final : private Loop {
 public:
  Rehearsal(const Config& config, char** environment, Log& log)
      : Loop(config, environment, log), options_(config), output_(log), cue_(config, log) {}

  // Returns the verdict as an exit status, or the run's own if nothing was launched.
  int test();

 private:
  void turn() override;
  void on_signal(int signal) override;
  void on_child(const ChildChange& change) override;
  void let_go() override {}  // the probes need the command's directory
  [[nodiscard]] Micros report_due_at() const override;
  void launch() override;
  void scan(Scope scope) override;
  void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) override;
  void report_time_up(bool shows_who) override;

  void end_cue(Micros time);
  void begin_story(Story::Start start, int signal);
  void check_expectations();
  int write_verdict();

  const Config& options_;
  Log& output_;
  Cue cue_;
  Pages room_;
  Story story_;
  Micros kill_at_ = never;
  bool is_due_ = true;  // the stop has yet to begin
};

}  // namespace podinit
