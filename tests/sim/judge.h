// Checks the promises of the man page from outside: by what was asked of podinit, what its scans could show, and the
// signals that it sent. It knows nothing of podinit's state. A change is dated by the scan that first showed it.
// A broken promise is thrown.
#pragma once

#include <map>
#include <string>

#include "config/config.h"
#include "sim/kernel.h"

namespace sim {

inline constexpr Micros tenth = 100 * millisecond;

void require(bool holds, const char* promise, const char* fault = "");

// A time that the manual sets, and the sentence that sets it.
struct Due {
  Micros at = never;
  const char* rule = "";
};

// A task as the last scan showed it, and its part in the stop.
struct Seen : Task {
  bool gone = false;
  bool placed = false;  // on a side
  bool work = false;
  bool newcomer = false;  // of rule 3
  bool doomed = false;    // started later by one that ignores the signal or may not be signalled
  Task at_request;
  Seen* elder = nullptr;  // its parent when it was first seen in the stop
  bool was_foreground = false;
  Micros orphaned_at = never;
  Micros unfed_at = 0;  // when its last writer ended; never while one is left
  Micros held_since = never;  // when its turn came while it was running

  Micros signalled_at = never;
  Task when_signalled;
  int stuck_behind = 0;  // the id of the foreground command that it had then
  bool had_term = false;
  bool hung_up = false;
  bool goes_again = false;

  [[nodiscard]] bool has_had_it() const { return signalled_at != never && !goes_again; }
};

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
  void on_lingering();
  void on_pause() { run_.paused = true; }
  void on_waiting();
  void on_unmet_dependency();

  // What the kernel sees.
  void on_scan(Micros takes);
  void on_read_again(const Task& task);
  void after_scan();
  void on_call(Pid target, int signal);
  void on_signal(const Task& task, int signal, bool to_many);
  void on_hang_up(const Task& victim, const Task& whose_end) override;
  void on_reaped(const Task& task);
  void on_all_reaped();
  void on_sleep(Micros until);
  void on_runtime_kill() const;
  void on_exit(std::optional<int> status) const;

 private:
  enum class Stop { none, of_command, of_sessions, of_what_is_left, of_group };
  struct Side {
    int signal = SIGTERM;
    Micros begins_at = never;
    Micros outlived_at = never;  // when one that outlives the signal first got it
    bool was_read = false;
  };
  struct Run {
    Pid command = 0;
    Pid group = 0;
    Stop stop = Stop::none;
    Side work;
    Side bystanders;
    int held_back = 0;
    SignalSet owed = 0;  // requests that the command is yet to get
    Micros forwards_at = never;
    Micros ended_at = never;  // the command, or what stood in for it
    Micros deadline = never;
    Micros killing_at = never;
    Micros last_signal_at = 0;
    Micros work_seen_at = 0;       // that puts the bystanders' turn off, and is not under rule 3
    Micros unlimited_seen_at = 0;  // a process with no time limit
    Micros next_scan_by = never;
    bool patient = false;  // after a request
    bool timed_out = false;
    bool lingering = false;
    bool paused = false;
    bool held = false;
    bool retrying = false;
  };

  // judge.cpp: the course of a run.
  void begin_stop(Stop stop, int signal, Micros at);
  void begin_drain();
  void forward(int signal);
  void release_if_due();
  void on_command_ended(int status);
  void note_signal(Seen& one, int signal);

  // judge_sides.cpp: who is work and who a bystander.
  void place(Seen& one);
  void read_side(bool work);
  void note_orphan(Seen& one) const;
  void note_progress();
  [[nodiscard]] bool is_work(const Seen& one) const;
  [[nodiscard]] Micros bystanders_turn() const;
  [[nodiscard]] bool is_spared(const Seen& one) const;
  [[nodiscard]] Seen* parent_of(const Seen& one) const;
  [[nodiscard]] bool is_below(const Seen& one, const Seen& top) const;
  [[nodiscard]] const Side& side_of(const Seen& one) const { return one.work ? run_.work : run_.bystanders; }

  // judge_rules.cpp: whose turn it is.
  [[nodiscard]] Due turn_of(const Seen& one) const;
  [[nodiscard]] Due in_order(const Seen& one) const;
  [[nodiscard]] Due by_parent(const Seen& one) const;
  [[nodiscard]] Due as_newcomer(const Seen& one) const;
  [[nodiscard]] Due as_orphan(const Seen& one) const;
  [[nodiscard]] Due behind_shells(const Seen& one) const;
  [[nodiscard]] Due after_jobs(const Seen& one) const;
  [[nodiscard]] Due settled(const Seen& one) const;
  [[nodiscard]] int signal_for(const Seen& one) const;
  [[nodiscard]] bool is_fed(const Seen& reader) const;
  [[nodiscard]] bool holds_back(const Seen& writer, const Seen& reader) const;
  [[nodiscard]] bool is_server(const Seen& one) const;
  [[nodiscard]] bool only_idles(const Seen& one) const;
  [[nodiscard]] bool is_stuck_behind(const Seen& one) const;
  [[nodiscard]] bool has_removed_handler(const Seen& one) const;
  [[nodiscard]] bool is_bounded(bool work) const;
  [[nodiscard]] bool head_start_reaches(const Seen& one) const;
  [[nodiscard]] bool is_at_once() const;
  [[nodiscard]] Micros head_start() const;
  [[nodiscard]] Micros head_start_end(const Seen& one) const;
  [[nodiscard]] Micros last_call() const;

  // judge_limits.cpp: when to kill.
  [[nodiscard]] bool has_limit(const Seen& one) const;
  [[nodiscard]] Micros limit_of(const Seen& one) const;
  [[nodiscard]] Due time_to_kill() const;
  void check_kill();
  void check_blind_limits() const;

  template <class Test>
  [[nodiscard]] bool anyone(Test test) const {
    return std::ranges::any_of(present_, [&](const Seen* one) { return !one->gone && test(*one); });
  }

  const Config& config_;
  const Kernel& kernel_;
  Identity self_;
  bool has_proc_;
  std::map<int, Seen> seen_;    // by id
  std::vector<Seen*> present_;  // at the last scan, oldest first
  Run run_;
  std::optional<int> status_;
  Micros scanned_at_ = 0;  // when the last scan ended
  Micros scan_took_ = 0;
  bool requested_ = false;
};

}  // namespace sim
