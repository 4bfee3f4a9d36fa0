// What happened in a tested stop, as the stop itself told it. Nothing here decides anything.
#pragma once

#include "os/children.h"
#include "stop/stopper.h"

namespace podinit {

// One that was there at the request, or that podinit has had to do with since.
struct Actor {
  Facts facts;  // as the stop met it
  const Actor* parent = nullptr;
  int signal = 0;  // the one that is meant for it
  bool at_request = false;
  bool is_command = false;
  bool is_bystander = false;
  bool handles = false;
  bool ignores = false;
  bool signalled = false;
  std::optional<Reason> reason;
  bool is_orphan = false;
  bool has_ended = false;
  bool left = false;  // when the time was up
  bool failed = false;
  std::optional<ChildChange> end;  // where podinit reaped it
};

struct Moment {
  Micros at = 0;  // from the request
  const Actor* actor = nullptr;
  int signal = 0;  // 0 for its end
  Reason reason = Reason::command;
};

class Story {
 public:
  enum class Start : std::uint8_t {
    missed,       // the command had ended
    interrupted,  // by another stop
    on_cue,
    unmet,  // the target did not come up in time
  };

  // Any more processes count in the verdict, but are not told of. The last places are for those with a fault.
  static constexpr std::size_t most_actors = 1024;
  static constexpr std::size_t kept_for_faults = 24;
  static constexpr std::size_t storage_size = most_actors * (sizeof(Actor) + 4 * sizeof(Moment));

  void use_storage(std::span<std::byte> storage);

  // Until `requested_at` is set, these note nothing but the command's status.
  void note(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms);
  void note_scan(const ProcessTable& table, Micros now);
  // `failed` is its name, if it has failed.
  void note_reaped(const ChildChange& end, bool is_command, std::optional<Str> failed, Micros now);
  void note_time_up(Micros now);

  [[nodiscard]] bool is_clean() const { return start == Start::on_cue && time_up_after == never && !has_failure; }

  int signal = SIGTERM;  // of the request
  Start start = Start::missed;
  Micros requested_at = never;
  Micros took = 0;
  Micros time_up_after = never;
  Pid command_group = 0;
  int command_status = 0;
  bool has_failure = false;
  bool is_blind = false;
  Vector<Actor> actors;
  Vector<Moment> moments;

 private:
  [[nodiscard]] Actor* find(Pid pid) const;
  Actor* add(const Facts& facts);
  void note_gone(Actor& actor, Micros now);
};

}  // namespace podinit
