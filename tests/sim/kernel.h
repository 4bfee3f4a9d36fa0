// A model of what Linux does with processes, groups, pipes and signals, and of how programs answer them.
#pragma once

#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "proc/table.h"

namespace sim {

using namespace podinit;

inline constexpr Pid first_pid = 6;  // podinit and those above it have the lower ones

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

// What a program does on a stop signal. A script's handler is its trap, which waits for the foreground command.
enum class Manner {
  dies,
  ignores,     // SIGTERM, and dies of the others
  blocks,      // and never takes it
  saves,       // and exits, with no thought for its children
  saves_once,  // its handler goes with the first signal
  forwards,    // to its children, and waits for them
  tells,       // its children, and exits
  waits,       // for its children, and sends them nothing
  flushes,     // starts a child to do the saving, and exits
  prompts,     // a shell that only SIGHUP ends, and that passes SIGHUP on
};

// What a task does now. Between fork and exec, that is what its parent did.
struct Conduct {
  Program program = Program::other;
  Manner manner = Manner::dies;
};

struct Task : Conduct {
  int id = 0;     // never reused, unlike a pid
  int elder = 0;  // the id of the task that started it
  Pid pid = 0;
  Pid parent = 0;
  Pid group = 0;
  Pid session = 0;
  Origin origin = Origin::descendant;
  Conduct after_exec{};
  bool background = false;  // ignores SIGINT and SIGQUIT
  bool foreground = false;  // its parent is a script that waits for it
  bool was_foreground = false;
  bool by_exec = false;
  bool is_flush = false;  // its parent's handler has started it
  bool filters = false;   // it sleeps until its stdin brings something
  bool steady = true;     // it had executed its program when the stop began, or no stop has begun
  bool has_terminal = false;
  bool no_permission = false;
  bool listens = false;
  StreamId input = 0;
  StreamId output = 0;

  bool in_gap = false;  // between fork and exec
  bool running = false;
  bool suspended = false;
  bool stopping = false;  // its handler has run
  bool zombie = false;
  SignalSet pending = 0;
  int deferred = 0;  // the signal whose trap is yet to run
  int status = 0;
  std::uint64_t sleeps = 0;
  Micros lasts = never;  // of an idler
  Micros born_at = 0;
  Micros execs_at = never;
  Micros ends_at = never;
  Micros forks_at = never;

  [[nodiscard]] bool ignores(int signal) const;
  [[nodiscard]] bool handles(int signal) const;
  [[nodiscard]] bool is_orphan() const { return parent < first_pid; }
  [[nodiscard]] bool is_script() const { return program == Program::script; }
  [[nodiscard]] bool is_interactive() const { return program == Program::interactive_shell; }
  [[nodiscard]] bool is_idler() const { return program == Program::idler || program == Program::sleep; }
  [[nodiscard]] Micros start_time() const { return born_at / start_time_step * start_time_step; }
};

class Kernel {
 public:
  // Hears of each SIGHUP that the end of a task brings on another.
  class Witness {
   public:
    virtual void on_hang_up(const Task& victim, const Task& whose_end) = 0;

   protected:
    ~Witness() = default;
  };

  Kernel(Dice& dice, Identity self, Witness& witness) : dice_(dice), self_(self), witness_(witness) {
    tasks.reserve(most_tasks + 1);
  }

  // A group of -1 is a new one. Null when the table is full.
  Task* create(Pid parent, Pid group, Origin origin);
  void deliver(Task& task, int signal);
  // From now on, an exec is no longer steady. Some daemons happen to drop their handlers soon after.
  void begin_stop(Pid command);
  // Lets every task do what is due.
  void run_tasks();
  [[nodiscard]] Micros next_activity() const;

  // Removes one of podinit's dead children, and returns it.
  std::optional<Task> reap();
  [[nodiscard]] bool has_children() const;
  [[nodiscard]] bool is_alive(const Task& task) const { return !task.zombie && task.ends_at > now; }
  [[nodiscard]] const Task* find(Pid pid) const;

  [[nodiscard]] Presence presence(Pid command_group, bool command_runs) const;
  void scan(ProcessTable& table, Scope scope) const;
  [[nodiscard]] bool refresh(Facts& child) const;

  Micros now = 100 * second;
  Micros forking_ends_at = never;
  std::vector<Task> tasks;  // by pid

 private:
  static constexpr std::size_t most_tasks = 14;
  static constexpr Pid pid_limit = 60;

  // In conduct.cpp.
  void choose_program(Task& task);
  void run_handler(Task& task, int signal);
  void fork(Task& parent);
  void go_on_after(const Task& command);
  [[nodiscard]] bool waits_for_command(const Task& script) const;

  [[nodiscard]] Facts facts_of(const Task& task) const;
  void end(Task& task);
  void hang_up_after(const Task& ended);
  [[nodiscard]] bool is_orphaned(Pid group) const;
  [[nodiscard]] bool is_free(Pid pid) const;

  Dice& dice_;
  Identity self_;
  Witness& witness_;
  Micros stop_began_at_ = never;
  Pid last_pid_ = first_pid - 1;
  int last_id_ = 0;
  std::array<Micros, pid_limit> last_used_{};
};

}  // namespace sim
