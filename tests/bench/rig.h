// A program as PID 1 of fresh PID and mount namespaces, timed from its exec.
#pragma once

#include <sched.h>
#include <sys/types.h>

#include <string>
#include <vector>

namespace bench {

using Words = std::vector<std::string>;

double microseconds();
void rest(double seconds);

// While it lasts, this process and all that it starts keep to one CPU.
class Pin {
 public:
  explicit Pin(bool pinned);
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin() { sched_setaffinity(0, sizeof before_, &before_); }

  [[nodiscard]] const char* name() const { return pinned_ ? "on one CPU" : "on any CPU"; }

 private:
  bool pinned_;
  cpu_set_t before_{};
};

class Rig {
 public:
  explicit Rig(const Words& command);
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig();

  void await_line() const;
  // The time at which it ended. Throws unless that was with `status`, or with any for -1.
  double await_exit(int status);
  void send(int signal) const;
  // PID 1 if it has that name, or else its newest child; by the pid outside.
  [[nodiscard]] pid_t find(const std::string& name) const;

  [[nodiscard]] double started_at() const { return *started_at_; }
  // The number after `key` in /proc/PID/`file`.
  [[nodiscard]] double read(const std::string& file, const std::string& key) const;
  [[nodiscard]] double switches() const;
  [[nodiscard]] double anonymous_kb() const { return read("smaps_rollup", "Anonymous:"); }

 private:
  pid_t pid_;
  int output_;
  int mounts_;  // held open, so that tearing the namespace down is no part of the exit
  double* started_at_;
};

}  // namespace bench
