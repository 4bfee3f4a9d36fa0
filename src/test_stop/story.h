// What happened in a tested stop, as the stop itself told it. Nothing here decides anything.
#pragma once

#include "base/text.h"
#include "os/children.h"
#include "stop/stopper.h"

namespace podinit {

// One that was there at the request, or that podinit has had to do with since.
struct Actor {
  Facts facts;  // at the request or, if podinit signalled it, just before that
  const Actor* parent = nullptr;
  int signal = 0;  // the one that is meant for it
  bool at_request = false;
  bool is_command = false;
  bool is_bystander = false;  // a daemon or an exec session, or below one
  bool by_exec = false;
  bool keeps_blocked = false;
  bool signalled = false;
  std::optional<Reason> reason;
  Micros signalled_at = never;  // from the request, as is the next
  Micros ended_at = never;
  bool is_orphan = false;
  bool left = false;  // to be killed
  bool failed = false;
  std::optional<ChildChange> end;  // where podinit reaped it

  [[nodiscard]] bool has_ended() const { return ended_at != never; }
  [[nodiscard]] bool handles(int which) const { return has_signal(facts.handled(), which); }
  [[nodiscard]] bool handles() const { return handles(signal); }
  [[nodiscard]] bool ignores() const { return keeps_blocked || has_signal(facts.ignored, signal); }
  // bash and dash catch SIGINT with no trap.
  [[nodiscard]] bool has_trap() const { return facts.is_script() && handles(signal == SIGINT ? SIGTERM : signal); }
  // Shells and idlers have nothing to save.
  [[nodiscard]] bool is_program() const { return !facts.is_shell() && !facts.is_idler(); }
};

struct Moment {
  Micros at = 0;  // from the request
  const Actor* actor = nullptr;
  int signal = 0;  // 0 for its end
  Reason reason = Reason::command;
};

// A --test-expect.
struct Expectation {
  static constexpr std::size_t longest = 400;

  bool is_up = false;
  std::array<char, longest> words{};
};

class Story {
 public:
  enum class Start : std::uint8_t {
    missed,       // the command had ended
    interrupted,  // by another stop
    on_cue,
    unmet,  // the target did not come up in time
  };

  // Of any more processes, only a failure or a kill is noted. The last places are for those.
  static constexpr std::size_t most_actors = 1024;
  static constexpr std::size_t kept_for_faults = 24;
  static constexpr std::size_t storage_size =
      most_actors * (sizeof(Actor) + 4 * sizeof(Moment)) + Config::most_targets * sizeof(Expectation);

  void use_storage(std::span<std::byte> storage);

  void note_request(const ProcessTable& table, Pid command_pid, Micros now);
  // Before that, these note nothing but the command's status.
  void note(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms);
  void note_scan(const ProcessTable& table, Micros now);
  // `failed` is its name, if its status is a failure. `record` is null if the stop never saw it.
  void note_reaped(const ChildChange& end, bool is_command, std::optional<Str> failed, const Record* record,
                   Micros now);
  void note_time_up(const ProcessTable& table, Micros now);
  void note_expectation(bool is_up, Str words);
  // As Inquiry gives it. The first one stays.
  void note_cause(Str words) {
    if (cause.empty()) cause.add(skip(words, 2));
  }

  [[nodiscard]] bool has_begun() const { return requested_at != never; }
  [[nodiscard]] bool is_crowded() const { return actors.size() >= most_actors - kept_for_faults; }

  bool as_no_init = false;
  int signal = SIGTERM;  // of the request
  Start start = Start::missed;
  Micros requested_at = never;
  Micros took = 0;
  Micros time_up_after = never;
  Pid command = 0;
  std::optional<ChildChange> command_end;
  bool has_failure = false;
  bool is_blind = false;
  FixedText<512> cause;  // of a hang
  Vector<Actor> actors;
  Vector<Moment> moments;
  Vector<Expectation> expectations;

 private:
  [[nodiscard]] Actor* find(Pid pid) const;
  Actor* add(const Facts& facts);
  void note_gone(Actor& actor, Micros now);
  void note_kill(Micros now);
};

}  // namespace podinit
