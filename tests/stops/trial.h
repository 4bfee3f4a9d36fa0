// One stop of one container, as a runtime makes it; and many such stops side by side.
#pragma once

#include <array>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "process/scene.h"

namespace stops {

inline constexpr std::array shells{"dash", "bash", "busybox ash"};
// Under these options no timer sends a signal: whatever ends under them was signalled at once.
inline constexpr const char* without_timers = "podinit --head-start never --drain never";
// By their paths, since BusyBox's shell would take its own applets, which lack these options.
inline constexpr const char* daemonize = "/usr/bin/setsid -f ";
inline const std::string as_other_user = std::string("/usr/bin/") + support::as_nobody;

using Files = std::map<std::string, std::string>;

struct Plan {
  std::string command;
  int ready = 1;  // the lines that say "ready" before the request
  std::string init = "podinit";
  Files files = {};  // for the container's folder
  bool open_stdin = false;
  bool terminal = false;
};
using Plans = std::vector<Plan>;

// `SHELL -c SCRIPT` for each shell. In the script, the word SHELL stands for the same one.
Plans in_each_shell(const std::string& script, int ready = 1, const std::string& init = "podinit");
Plans operator+(Plans some, const Plans& more);

// The init is PID 1, has Docker's default capabilities, and runs in a folder of its own.
class Trial {
 public:
  explicit Trial(Plan plan);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial();

  // Until the command has said "ready" often enough, and every process sleeps.
  void await_rest();
  // Signals the init, and starts the clock of each `mimic job`.
  void request(int signal = SIGTERM);
  bool ended();

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] support::Container& container() { return container_; }
  [[nodiscard]] int status() { return container_.finish(); }
  [[nodiscard]] bool said(const std::string& text) { return container_.count(text) > 0; }
  [[nodiscard]] std::string file(const std::string& name) const { return support::read_file(folder_ + "/" + name); }
  // From the request until `ended` first saw the end, or until now.
  [[nodiscard]] double seconds() const { return took_.value_or(since_request_.seconds()); }
  // The command line and all its output, for a failure's message.
  [[nodiscard]] std::string story();

 private:
  Plan plan_;
  std::string folder_;
  int running_;  // locked until the request
  support::Container container_;
  support::Stopwatch since_request_;
  std::optional<double> took_;
};

// Starts all the plans, sends each init the signal once its command is at rest, and waits for every end.
std::list<Trial> stop_all(const Plans& plans, int signal = SIGTERM);

// Expects that this `mimic app` got one SIGTERM and saved.
void check_saved_once(Trial& trial, const std::string& name);

}  // namespace stops
