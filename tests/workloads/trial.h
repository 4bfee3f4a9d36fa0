// One workload in one container, stopped as `docker stop` does.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

#include "support/container.h"
#include "workloads/workload.h"

namespace workloads {

inline constexpr std::chrono::seconds grace_period{10};

struct Verdict {
  bool finished = false;  // by the workload's own result
  bool killed = false;    // the container outlived the grace period
  double seconds = 0;     // from the stop signal to the container's end
  std::string output;
};

class Trial {
 public:
  // Starts the container in a new `folder`. `init` is the start of its command line, and is empty for no init.
  Trial(const Workload& workload, const std::string& init, const std::filesystem::path& folder);

  void await_work_in_flight();
  void request_stop();
  // Whether the container has ended. Call it often: it notes the time, and kills when the grace period is over.
  bool poll();
  // Once it has ended.
  Verdict verdict();

 private:
  using Clock = std::chrono::steady_clock;

  void await(const std::string& what, const std::function<bool()>& holds);
  std::string output();

  Workload workload_;
  std::filesystem::path folder_;
  support::Container container_;
  std::optional<support::Child> client_;
  Clock::time_point requested_;
  std::optional<Clock::time_point> ended_;
  bool killed_ = false;
};

}  // namespace workloads
