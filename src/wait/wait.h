// Waiting for dependencies: when each is tried, how long an attempt may take, and when its reason is worth a line.
#pragma once

#include "base/time.h"
#include "wait/probe_result.h"

namespace podinit {

struct Dependency {
  Micros started_at = 0;
  Micros next_at = 0;  // of the next attempt or, during one, of its end
  Micros pause = 0;
  Micros said_at = never;
  bool trying = false;
  ProbeResult result;
};

class WaitActions {
 public:
  // Starts an attempt at a dependency, or kills it. Wait::on_probed is to be called when it has ended.
  virtual void probe(std::size_t index) = 0;
  virtual void cancel_probe(std::size_t index) = 0;
  virtual void report_dependency(std::size_t index) = 0;

 protected:
  ~WaitActions() = default;
};

class Wait {
 public:
  // Long enough for the resolver to give up on a server, and for a connection after that.
  static constexpr Micros attempt_limit = 10 * second;

  explicit Wait(WaitActions& out) : out_(out) {}

  // One for each target.
  void use_storage(std::span<Dependency> dependencies) { dependencies_ = dependencies; }
  [[nodiscard]] std::span<const Dependency> dependencies() const { return dependencies_; }

  // With `once`, each dependency gets one attempt.
  void begin(bool once);
  [[nodiscard]] Micros deadline() const;
  // Starts or ends one attempt that is due.
  void on_time(Micros now);
  void on_probed(std::size_t index, const ProbeResult& result, Micros now);
  [[nodiscard]] bool all_met() const;
  // Whether no attempt runs, and none is to come.
  [[nodiscard]] bool is_over() const;
  void cancel();

 private:
  WaitActions& out_;
  std::span<Dependency> dependencies_;
  bool once_ = false;
};

}  // namespace podinit
