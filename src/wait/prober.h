// Runs each attempt at a dependency as a child. So no lookup or file system can block the loop,
// PID 1 parses nothing that comes from the network, and whatever an attempt allocates ends with it.
#pragma once

#include "config/config.h"
#include "launch/spawn.h"
#include "os/pages.h"
#include "proc/children.h"
#include "wait/wait.h"

namespace podinit {

class Prober {
 public:
  Prober(const Config& config, char** environment) : config_(config), environment_(environment) {}

  // Returns the storage for the core's Wait.
  Result<std::span<Dependency>> prepare();

  // A result, if the attempt could not even begin. `terms` describes a launch but for its arguments.
  std::optional<ProbeResult> start(std::size_t index, Launch terms);
  void cancel(std::size_t index);

  // Which attempt this child was, if any, and then what it found.
  [[nodiscard]] std::optional<std::size_t> index_of(Pid child) const;
  ProbeResult finish(std::size_t index, const ChildChange& change);

  // Why a dependency is not met: its last result or, before it has one, how far the first attempt has come.
  [[nodiscard]] ProbeResult reason(std::size_t index) const;
  // "TARGET: reason"
  void describe(std::size_t index, Text& out) const;

 private:
  struct Attempt {
    Pid child = 0;
    bool is_command = false;
    bool cancelled = false;
  };
  struct Tables {
    std::array<Dependency, Config::most_targets> dependencies;
    std::array<Attempt, Config::most_targets> attempts;
  };

  [[nodiscard]] Tables& tables() const { return tables_.as<Tables>().front(); }
  [[nodiscard]] ProbeResult& progress(std::size_t index) const { return progress_.as<ProbeResult>()[index]; }

  const Config& config_;
  char** environment_;
  Pages tables_;
  Pages progress_;  // written by the children
};

}  // namespace podinit
