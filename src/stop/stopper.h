// Carries out a stop, in rounds: a request, the drain before the exit, and the one before a retry.
// Each round takes a fresh scan, asks the rules about every process, and sends what is due.
#pragma once

#include "stop/blind.h"
#include "stop/memory.h"

namespace podinit {

// How long podinit waits for a process to die of SIGKILL. One in uninterruptible sleep may never do so.
inline constexpr Micros kill_wait = second;

enum class StopNotice : std::uint8_t {
  signalled,
  waits,  // for another reason than before
  still_here,
  went_on,  // a script that has not ended soon after podinit has cut its `sleep` short
  killed,
};

class StopActions {
 public:
  // As kill(2): a negative target is a group, and -1 is everyone.
  virtual void signal(Pid target, int signal) = 0;
  // As read_again.
  virtual bool refresh(Facts& child) = 0;
  virtual void report(StopNotice notice, const Record& process, const Verdict& verdict, const Terms& terms) = 0;
  // Before the first SIGKILL.
  virtual void report_time_up(bool shows_who) = 0;

 protected:
  ~StopActions() = default;
};

class Stopper {
 public:
  Stopper(const Config& config, Memory& memory, StopActions& out) : memory_(&memory), out_(&out), terms_{{}, &config} {}

  void begin(Work work, Side side, bool requested, int seen_signal = 0);
  // A request after the first. It takes effect with the next round.
  void request_again(int signal) { further_requests_ |= signal_bit(signal); }
  // After every scan, whether or not a stop has begun.
  void take_in(const Situation& situation, Micros now);
  // After take_in. True when nobody is left to wait for. While the command runs, that means that it cannot be killed.
  [[nodiscard]] bool round(Micros scan_took);
  // Between rounds, in a large table: goes on with the children of an orphan that was reaped.
  void on_reaped(Pid pid, Micros now);
  // Names each process that the stop waits for just now.
  void report_rest();

  [[nodiscard]] bool has_begun() const { return terms_.work.begins_at != never; }
  // When the next round is needed, even if no child ends, and what its scan has to show.
  [[nodiscard]] Micros next_round() const { return next_round_; }
  [[nodiscard]] Scope scope(Micros now) const;
  [[nodiscard]] bool sees() const { return !blind_ && memory_->table().sight == Sight::whole; }
  [[nodiscard]] SignalSet sent() const { return sent_; }
  [[nodiscard]] int seen_signal() const { return terms_.seen_signal; }

 private:
  [[nodiscard]] bool concerns(const Record& record) const;
  [[nodiscard]] bool holds_back_bystanders(const Record& record) const;
  [[nodiscard]] bool anyone_left() const;
  [[nodiscard]] bool may_signal() const;
  [[nodiscard]] bool kill_all();
  void kill_one(Record& record, bool sends);
  void resume(Record& record);
  Micros signal_blindly(int further_request = 0);
  Micros signal_as_no_init();
  Micros signal_in_order();
  void begin_bystanders();
  Verdict advance(Record& record);
  void signal_command(int signal);
  void note_sent(Record& record, const Verdict& verdict);
  void pass_on_further_requests();
  void round_at(Micros time) { next_round_ = std::min(next_round_, time > terms_.now ? time : never); }

  Memory* memory_;
  StopActions* out_;
  Terms terms_;
  std::optional<BlindStop> blind_;
  SignalSet sent_ = 0;
  SignalSet further_requests_ = 0;
  Micros last_signal_at_ = 0;
  Micros originals_seen_at_ = 0;  // work that was there at the request, and heeds it
  Micros unlimited_seen_at_ = 0;  // a process with no time limit
  Micros blind_from_ = 0;
  Micros listeners_needed_at_ = never;
  Micros killing_since_ = never;
  Micros next_round_ = never;
  bool is_first_round_ = true;
};

}  // namespace podinit
