// A model of what Linux does with processes, groups and signals, and of how programs answer them.
#pragma once

#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "proc/table.h"

namespace sim {

using namespace podinit;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(static_cast<std::uint32_t>(seed * 2654435761U + 1)) {}
  int below(int count) { return static_cast<int>(engine_() % static_cast<unsigned>(count)); }
  bool one_in(int count) { return below(count) == 0; }
  Micros up_to(Micros duration) { return static_cast<Micros>(engine_()) % duration; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }

 private:
  std::minstd_rand engine_;
};

struct Task {
  enum class Manner { dies, ignores, saves, saves_and_forks, interactive };

  Pid pid = 0;
  Pid parent = 0;
  Pid group = 0;
  Origin origin = Origin::descendant;
  Manner manner = Manner::dies;
  bool no_permission = false;
  bool is_shell = false;
  bool suspended = false;
  bool term_pending = false;  // any number of them merge
  bool zombie = false;
  int status = 0;
  Micros born_at = 0;
  Micros ends_at = never;
  Micros forks_at = never;
  Micros told_at = never;  // by SIGTERM

  [[nodiscard]] bool saves() const { return manner == Manner::saves || manner == Manner::saves_and_forks; }
  [[nodiscard]] bool deaf() const {
    return no_permission || manner == Manner::ignores || manner == Manner::interactive;
  }
};

class Kernel {
 public:
  Kernel(Dice& dice, Identity self) : dice_(dice), self_(self) {}

  // A group of -1 is a new one. Null when the table is full.
  Task* create(Pid parent, Pid group, Origin origin);
  void deliver(Task& task, int signal);
  // Lets every task do what is due.
  void run_tasks();
  [[nodiscard]] Micros next_activity() const;

  // Removes one of podinit's dead children, and returns it.
  std::optional<Task> reap();
  [[nodiscard]] bool has_children() const;
  void scan(ProcessTable& table, Pid command_group, bool has_proc) const;

  Micros now = 100 * second;
  Micros forking_ends_at = never;
  std::vector<Task> tasks;  // by pid

 private:
  static constexpr std::size_t most_tasks = 14;
  static constexpr Pid pid_limit = 40;

  void end(Task& task);
  [[nodiscard]] bool is_free(Pid pid) const;

  Dice& dice_;
  Identity self_;
  Pid last_pid_ = 5;
  std::array<Micros, pid_limit> last_used_{};
};

}  // namespace sim
