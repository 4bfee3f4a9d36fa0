// One workload in one container with Docker's capabilities, stopped as `docker stop` does once its work is in flight.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "support/container.h"
#include "workloads/workload.h"

namespace workloads {

inline constexpr std::chrono::seconds grace_period{14};

struct Verdict {
  bool finished = false;  // by the workload's own result
  int status = 0;
  bool killed = false;  // the container outlived the grace period
  double seconds = 0;   // from the stop signal to the container's end
  std::string output;
};

class Trial {
 public:
  enum class Stage { starting, stopping, ended };

  // Starts the container in a new `folder`. `init` is the start of its command line, and is empty for no init.
  Trial(const Workload& workload, const std::string& init, const std::filesystem::path& folder);

  // An `init` that stops the workload by itself, at the moment when the others get their signal.
  static std::string testing_init();

  // Takes the next step, if its time has come, and never waits. Call it often: it notes the times.
  Stage advance();
  // Once it has ended.
  Verdict verdict();

 private:
  using Clock = std::chrono::steady_clock;

  void advance_start();
  void advance_stop();
  [[nodiscard]] bool work_is_in_flight() const;
  [[nodiscard]] std::filesystem::path proc() const;
  std::string output();

  Workload workload_;
  std::filesystem::path folder_;
  bool stops_itself_;
  std::fstream cue_;  // a FIFO
  support::Container container_;
  std::optional<support::Child> client_;
  Stage stage_ = Stage::starting;
  Clock::time_point since_ = Clock::now();  // when the stage began
  Verdict verdict_;
};

}  // namespace workloads
