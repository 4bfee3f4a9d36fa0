// Runs jobs that mostly wait for another program, several at a time.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace plugin {

// Calls `job` with each index below `count`, starting them in order. What a job throws is thrown once all have ended.
template <class Job>
void in_parallel(std::size_t count, std::size_t at_once, const Job& job) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) job(index);
  };
  std::vector<std::future<void>> workers(std::min(count, at_once));
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace plugin
