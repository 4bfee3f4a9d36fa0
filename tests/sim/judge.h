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
  Micros met_at = never;  // by the stop
  Micros read_at = 0;
  Micros gone_at = never;
  bool work = false;
  bool newcomer = false;        // of rule 3
  bool of_ignorer = false;      // started later by one that ignores the signal
  bool leftover = false;        // of the run that a retry ends
  Task at_request;              // or when it was met, or after an exec since
  Seen* elder = nullptr;        // its parent when it was met
  bool was_foreground = false;  // when its parent's turn came
  Micros jobs_have = 0;         // the time for saving that those below it get
  Micros handler_gone_at = never;
  Micros unfed_at = 0;  // when its last writer ended; never while one is left

  Micros turn_at = never;       // its first signal, or when that was put off for the sake of its jobs
  Micros signalled_at = never;  // the last that was new to it
  Micros hung_up_at = never;
  SignalSet got = 0;
  bool resumed = false;  // since its last signal

  [[nodiscard]] bool discards(int signal) const { return ignores(signal) && !at_request.handles(signal); }
  [[nodiscard]] bool gone() const { return gone_at != never; }
  [[nodiscard]] bool is_orphan() const { return elder == nullptr || parent != elder->pid; }
  [[nodiscard]] Micros orphaned_at() const { return elder != nullptr ? elder->gone_at : met_at; }
  // By birth, so that the end of a process between them changes nothing.
  [[nodiscard]] bool descends_from(const Seen& top) const {
    return elder != nullptr && (elder == &top || elder->descends_from(top));
  }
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
  void on_scan(Micros takes, bool finds_listeners);
  void on_read_again(const Task& task);
  void before_round() { is_scan_fresh_ = true; }
  void after_round();
  void on_call(Pid target, int signal);
  void on_signal(const Task& task, int signal, bool to_many);
  void on_hang_up(const Task& victim, const Task& whose_end) override;
  void on_reaped(const Task& task);
  void on_all_reaped();
  void on_time();
  void on_sleep(Micros until);
  void on_runtime_kill() const;
  void on_exit(std::optional<int> status) const;

  // Whose turn was checked last.
  [[nodiscard]] Pid subject() const { return subject_; }

 private:
  enum class Stop { none, of_command, of_sessions, of_what_is_left, of_group };
  struct Side {
    int signal = SIGTERM;
    Micros begins_at = never;
    bool outlived = false;  // one that outlives the signal has had it
  };
  struct Run {
    Pid command = 0;
    Pid group = 0;
    Stop stop = Stop::none;
    Side work;
    Side bystanders;
    int held_back = 0;
    SignalSet owed = 0;      // further requests that the command is yet to get
    bool owes_term = false;  // a further SIGTERM is yet to become the work's signal
    Micros forwards_at = never;
    Micros ended_at = never;  // the command, or what stood in for it
    Micros deadline = never;
    Micros passed_on_at = never;  // the last further request
    Micros killing_at = never;
    Micros last_signal_at = 0;
    Micros work_seen_at = 0;       // that puts the bystanders' turn off, and is not under rule 3
    Micros unlimited_seen_at = 0;  // a process with no time limit
    Due next_scan;
    Micros listeners_due_at = never;
    bool was_read = false;     // by a scan since the stop began
    bool by_request = false;   // that came while the command ran
    bool left_to_run = false;  // by --wait-all
    bool timed_out = false;
    bool lingering = false;
    bool paused = false;
    bool has_leftovers = false;  // a hold has settled who they are
    bool has_killed = false;
    bool held = false;
    bool retrying = false;
  };

  // judge.cpp: the course of a run.
  void begin_stop(Stop stop, int signal, Micros at);
  void begin_drain();
  void forward(int signal);
  void on_command_ended(int status);
  void check_not_late();
  void expect_scan(const Due& due);
  void check_turn(const Seen& one, int signal);
  void note_signal(Seen& one, int signal);

  // judge_sides.cpp: who is work and who a bystander.
  void meet(Seen& one, const std::vector<Seen*>& earlier);
  void note_leftover(Seen& one, const std::vector<Seen*>& earlier) const;
  void note_progress();
  [[nodiscard]] bool is_work(const Seen& one, const std::vector<Seen*>& earlier) const;
  [[nodiscard]] bool is_stopping(const Seen& one) const;
  [[nodiscard]] Micros bystanders_turn() const;
  [[nodiscard]] bool is_spared(const Seen& one) const { return run_.retrying && !one.leftover; }
  [[nodiscard]] const Side& side_of(const Seen& one) const { return one.work ? run_.work : run_.bystanders; }

  // judge_rules.cpp: whose turn it is.
  void note_put_off_turns(const Seen* below = nullptr);
  [[nodiscard]] Due turn_of(const Seen& one) const;
  [[nodiscard]] Due by_rules(const Seen& one) const;
  [[nodiscard]] Due in_order(const Seen& one) const;
  [[nodiscard]] Due by_parent(const Seen& one) const;
  [[nodiscard]] Due as_newcomer(const Seen& one) const;
  [[nodiscard]] Due as_orphan(const Seen& one) const;
  [[nodiscard]] Due settled(const Seen& one, const Due& turn) const;
  [[nodiscard]] bool is_settling(const Seen& one) const;
  [[nodiscard]] Micros time_for_jobs(const Seen& one) const;
  [[nodiscard]] bool shelters_jobs(const Seen& one) const;
  [[nodiscard]] bool head_start_reaches(const Seen& one) const;
  [[nodiscard]] bool is_drained(bool work) const;
  [[nodiscard]] bool is_at_once() const;
  [[nodiscard]] Micros head_start_end(const Seen& one) const;
  [[nodiscard]] Micros last_call() const;

  // judge_words.cpp: what the manual's words mean.
  [[nodiscard]] int signal_for(const Seen& one) const;
  [[nodiscard]] bool has_handler(const Seen& one) const { return one.at_request.handles(signal_for(one)); }
  [[nodiscard]] bool has_trap(const Seen& one) const { return one.is_script() && has_handler(one); }
  [[nodiscard]] bool has_had_it(const Seen& one) const;
  [[nodiscard]] bool is_immune(const Seen& one) const;
  [[nodiscard]] bool keeps_blocked(const Seen& one) const;
  [[nodiscard]] bool ignores_it(const Seen& one) const;
  [[nodiscard]] bool is_of_ignorer(const Seen& one) const;
  [[nodiscard]] bool is_fed(const Seen& reader) const;
  [[nodiscard]] bool holds_back(const Seen& writer, const Seen& reader) const;
  [[nodiscard]] bool is_in_reach(const Seen& one) const;
  [[nodiscard]] bool is_stuck_behind(const Seen& one) const;
  [[nodiscard]] bool is_server(const Seen& one) const;
  [[nodiscard]] bool only_idles(const Seen& one) const;

  // judge_limits.cpp: when to kill.
  [[nodiscard]] bool has_limit(const Seen& one) const;
  [[nodiscard]] Micros limit_of(const Seen& one) const;
  [[nodiscard]] Due time_to_kill() const;
  void check_kill(Pid target);
  void check_blind_limits() const;

  [[nodiscard]] Micros now() const { return std::max(kernel_.now, scanned_at_); }
  template <class Test>
  [[nodiscard]] bool anyone(Test test) const {
    return std::ranges::any_of(present_, [&](const Seen* one) { return !one->gone() && test(*one); });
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
  Micros launched_at_ = never;
  Pid subject_ = 0;
  bool is_scan_fresh_ = false;     // podinit has not given up on the command since
  bool was_anyone_there_ = false;  // at the last scan, a zombie included
  bool requested_ = false;
};

}  // namespace sim
