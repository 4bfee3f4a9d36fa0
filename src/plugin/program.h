// Runs other programs, by argument vector and never through a shell, and speaks to the user.
#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace plugin {

using Words = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

// Ends the plugin with this one line.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Interrupted {
  int signal;
};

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

Words operator+(Words left, const Words& right);
std::string join(const Words& words, const std::string& separator);
// Five characters, as Kubernetes adds to a name.
std::string random_suffix();

// With each control character, and each byte that is no UTF-8, written as an escape.
std::string printable(const std::string& text);
// One line on stderr, with control characters made harmless.
void say(const std::string& text);
// So that it can be pasted into a shell.
std::string quote(const Words& words);

}  // namespace plugin
