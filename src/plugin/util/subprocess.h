// Runs other programs, by argument vector and never through a shell.
#pragma once

#include <chrono>
#include <optional>

#include "plugin/util/failure.h"
#include "plugin/util/text.h"

namespace plugin {

using Clock = std::chrono::steady_clock;

struct Output {
  int status = 0;  // 128+N after signal N
  std::string out;
  std::string err;
  bool was_cut = false;  // by the limit on its time or its bytes
};

// For a call that has nothing to wait for.
inline constexpr std::chrono::seconds brief_limit{20};

struct RunOptions {
  std::string input = {};
  std::chrono::seconds limit{120};             // then it is killed
  bool shielded = false;                       // from Ctrl-C, so that it is known what it has done
  std::size_t most_bytes = std::string::npos;  // of each stream; a program that writes more is killed
};

// Nothing if there is no such program.
std::optional<Output> run(const Words& command, const RunOptions& options = {});
// On the plugin's own stdin, stdout and stderr. Returns the status.
int run_attached(const Words& command);

// From now on SIGINT, SIGTERM and SIGHUP make the calls here throw Interrupted.
void catch_interrupts();
void pause_briefly();

}  // namespace plugin
