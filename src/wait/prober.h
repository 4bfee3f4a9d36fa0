// Runs each attempt at a dependency as a child. So no lookup or file system can block the loop,
// PID 1 parses nothing that comes from the network, and whatever an attempt allocates ends with it.
#pragma once

#include "config/config.h"
#include "launch/spawn.h"
#include "os/log.h"
#include "os/pages.h"
#include "wait/wait.h"

namespace podinit {

class Prober {
 public:
  static constexpr Micros usual_reply_limit = 5 * second;

  explicit Prober(const Config& config) : config_(config) {}

  // Returns the storage for the core's Wait.
  Result<std::span<Dependency>> prepare();

  // The child dies with podinit. False if the attempt could not even begin, and so has ended. `terms` describes a
  // launch except for its arguments.
  bool start(std::size_t index, const Launch& terms, Micros reply_limit = usual_reply_limit);
  void cancel(std::size_t index);

  // For a child that has been reaped: which attempt it was, if any.
  std::optional<std::size_t> finish(Pid child);
  // What the last attempt found or, while it runs, how far it has come.
  [[nodiscard]] ProbeResult& found(std::size_t index) const { return found_.as<ProbeResult>()[index]; }

  // Why a dependency is not met: its last result or, before it has one, how far the first attempt has come.
  [[nodiscard]] const ProbeResult& reason(std::size_t index) const;
  // "TARGET: reason"
  void describe(std::size_t index, Text& out) const;
  // That, as a line about a wait.
  void report(std::size_t index, Log& log) const;

 private:
  struct Tables {
    std::array<Pid, Config::most_targets> children;
    std::array<Dependency, Config::most_targets> dependencies;
  };

  [[nodiscard]] Tables& tables() const { return tables_.as<Tables>().front(); }

  const Config& config_;
  Pages tables_;
  Pages found_;  // written by the children
};

}  // namespace podinit
