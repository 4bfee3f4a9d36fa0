// Checks the promises of the man page from outside: by what was asked of podinit, the signals that it sent, their times
// and what became of each task. It knows nothing of podinit's state. A broken promise is thrown.
#pragma once

#include <map>

#include "config/config.h"
#include "sim/kernel.h"

namespace sim {

void require(bool holds, const char* promise);

class Judge final : public Kernel::Witness {
 public:
  Judge(const Config& config, const Kernel& kernel, Identity self, bool has_proc)
      : config_(config), kernel_(kernel), self_(self), has_proc_(has_proc) {}
  virtual ~Judge() = default;

  // What a user does, or reads in the log.
  void on_launch(const Task* command);
  void on_request(int signal);
  void on_timeout();
  void on_hold();
  void on_verb(bool retry, std::optional<int> status);
  void on_lingering() { run_.lingering = true; }
  void on_pause() { run_.paused = true; }
  void on_waiting() { run_ = {}; }
  void on_unmet_dependency();

  // What the kernel sees.
  void on_scan();
  void on_signal(const Task& task, int signal, bool to_many);
  void on_hang_up(const Task& victim, const Task& whose_end) override;
  void on_command_ended(int status);
  void on_reaped();
  void on_turn();
  void on_exit(std::optional<int> status) const;

 private:
  struct History {
    bool work = false;         // was of the work when the request was passed on
    bool was_there = false;    // then, or when the drain began
    bool handled = false;      // SIGTERM, then
    Pid parent = 0;            // then
    bool may_be_work = false;  // it, or an ancestor, lost its parent in that instant
    int terms = 0;             // since the last request
    Micros first_at = never;   // podinit's first stop signal
    Micros term_at = never;    // and its first SIGTERM or SIGHUP
    Micros orphaned_at = never;
    Micros stopping_at = never;  // when its handler ran
    bool hung_up = false;
    bool unaimed = false;     // a signal to its group may have missed it
    bool was_in_gap = false;  // at the last scan
    Micros suspended_at = 0;  // when it was last seen so
    Micros fed_since = never;
    Micros fed_at = 0;  // when a writer that holds it back was last seen
  };
  struct Run {
    Pid command = 0;
    Pid group = 0;
    int signal = 0;
    Micros forwards_at = never;  // the request, after any delay
    Micros forwarded_at = never;
    Micros drain_at = never;
    Micros first_drain_at = never;  // a request turns the drain before a retry into another
    Micros deadline = never;
    Micros killing_at = never;
    Micros progress_at = 0;  // from when the limits count
    bool has_newcomers = false;
    bool patient = false;
    bool timed_out = false;
    bool lingering = false;
    bool paused = false;
    bool held = false;
    bool retrying = false;
    bool in_order = false;  // the work is stopped by the table, for one request
  };

  void note_work();
  void begin_drain();
  void check_not_early(const Task& task, int signal);
  void check_not_late(const Task& task);
  void check_kill(const Task& task);
  void check_bound();
  [[nodiscard]] bool has_no_limit(const Task& task, bool surely);
  [[nodiscard]] bool is_fed(const Task& reader, bool surely);
  [[nodiscard]] Micros head_start() const;
  [[nodiscard]] Micros began_at() const { return std::min(run_.first_drain_at, run_.forwarded_at); }
  [[nodiscard]] bool in_group(const Task& task) const { return run_.group != 0 && task.group == run_.group; }
  History& of(const Task& task) { return histories_[task.id]; }

  const Config& config_;
  const Kernel& kernel_;
  Identity self_;
  bool has_proc_;
  std::map<int, History> histories_;
  Run run_;
  std::optional<int> status_;
  Micros scanned_at_ = 0;
  bool requested_ = false;
};

}  // namespace sim
