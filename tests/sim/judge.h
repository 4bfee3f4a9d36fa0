// Checks what a user expects of a stop, from outside: by what was asked of podinit, what the model's processes are, and
// the signals that they get. It does not know podinit's rules, and never works out when a signal is due.
// A broken invariant is thrown.
#pragma once

#include <map>

#include "config/config.h"
#include "sim/kernel.h"

namespace sim {

void require(bool holds, const char* invariant);

// A task as the last scan could show it. One that has ended is kept, as an ancestor.
struct Known : Task {
  bool gone = false;
  bool of_command = false;      // it descended from the command when the stop began
  bool caught_in_fork = false;  // by a signal to its group
  SignalSet got = 0;            // from podinit, as is the next
  Micros got_at = never;
};

class Judge final : public Kernel::Witness {
 public:
  Judge(const Config& config, const Kernel& kernel, bool has_proc)
      : config_(config), kernel_(kernel), has_proc_(has_proc) {}
  virtual ~Judge() = default;

  // In judge.cpp, which follows the run. What a user does, or reads in the log:
  void on_launch(const Task* command);
  void on_request(int signal);
  void on_timeout();
  void on_unmet_dependency() { status_ = 124; }
  void on_hold();
  void on_verb(bool retry, std::optional<int> status);
  void on_phase(bool is_draining);
  // What the kernel sees:
  void on_scan();
  void on_read_again(const Task& task);
  void on_signal(const Task& task, int signal);
  void on_reaped(const Task& task);
  void on_sleep() const;

  // In invariants.cpp.
  void on_hang_up(const Task& victim, const Task& whose_end) override;
  void on_exit(std::optional<int> status) const;

 private:
  struct Run {
    int command = 0;  // its id, as are all that follow
    bool command_lives = false;
    bool command_died_of_it = false;
    Micros stop_at = never;  // when the first request is to be forwarded
    Micros deadline = never;
    Micros halfway = never;  // to that
    Micros drain_began_at = never;
    bool drains_unasked = false;
    bool timed_out = false;
    bool held = false;
    bool retrying = false;
  };

  void begin_stop(Micros delay, Micros limit);
  void end_command(int status);
  void give_up_on_command();

  void check_signal(const Known& one, int signal) const;
  void nobody_else_while_the_command_lives(const Known& one) const;
  void parents_go_first(const Known& one) const;
  void nobody_gets_it_twice(const Known& one, int signal) const;
  void helpers_outlast_a_save(const Known& one) const;
  void clean_up_has_its_time(const Known& one) const;
  void only_a_limit_kills(const Known& one) const;
  void outsiders_are_spared(const Task& task) const;
  void nobody_waits_in_vain(const Known& one, const Task& now) const;
  void podinit_never_sits_idle() const;
  void limits_are_kept() const;

  [[nodiscard]] bool trusts_parents() const;
  [[nodiscard]] bool frees_a_stuck_script(const Known& one) const;
  [[nodiscard]] bool is_on_a_terminal(const Known& one) const;
  [[nodiscard]] static bool is_saving(const Known& one);
  [[nodiscard]] Micros head_start() const;
  [[nodiscard]] const Known* elder_of(const Task& task) const;
  [[nodiscard]] bool descends(const Task& task, const Task& top) const;
  template <class Test>
  [[nodiscard]] bool any_ancestor(const Task& task, Test test) const {
    const Known* elder = elder_of(task);
    return elder != nullptr && (test(*elder) || any_ancestor(*elder, test));
  }
  template <class Test>
  [[nodiscard]] bool anyone(Test test) const {
    return std::ranges::any_of(known_, [&](const auto& entry) {
      return !entry.second.gone && entry.second.origin != Origin::unrelated && test(entry.second);
    });
  }

  const Config& config_;
  const Kernel& kernel_;
  bool has_proc_;
  std::map<int, Known> known_;  // by id
  Run run_;
  int requests_ = 0;
  std::optional<int> status_;
  std::vector<int> failed_saves_;  // statuses that may stand in for that one
  bool must_pass_up_ = false;
  Micros scanned_at_ = 0;
  Micros changed_at_ = 0;  // by a signal, a birth or an end
};

}  // namespace sim
