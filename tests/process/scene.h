// What the process tests share: short ways to set a scene, and to see into a container from outside.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "support/container.h"

namespace support {

inline const Setup on_terminal{.terminal = true};
inline constexpr const char* as_nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups ";
// A command that ignores SIGTERM. It runs as "sleep 999".
inline constexpr const char* ignoring_sleeper = "env --ignore-signal=TERM sleep 999";
// Options under which no timer ends a stop: whatever happens under them happens at once.
inline constexpr const char* no_timers = "--head-start 1h --drain never ";
// Shell code that hides /proc from a container.
inline constexpr const char* hide_proc = "mount -t tmpfs none /proc";
// Shell code that waits for the test to call open_gate("end").
inline constexpr const char* until_end = "until [ -e end ]; do sleep 0.01; done; ";

// The command line that runs `script` in a shell.
std::string sh(const std::string& script);
std::string bash(const std::string& script);
// Starts podinit with these arguments as PID 1, and waits until that many lines have said "ready".
Container start(const std::string& arguments, int ready = 1, const Setup& setup = {});
void open_gate(const std::string& name = "go");

// What an actor prints for a signal.
std::string got(const std::string& name, int signal);
// Expects the whole output to be that of one app, which got one SIGTERM and saved.
void check_only_saved(Child& child, const std::string& name);
// Expects that the app got one SIGTERM and saved, whatever else the output holds.
void check_saved(Child& child, const std::string& name);
// During a stop: expects no SIGTERM to have reached a running actor, though podinit has scanned again.
void check_not_signalled(Container& container, const std::string& role, const std::string& name);
// The same, for a SIGTERM that a timer would wrongly bring: a head start, --drain, or a short delay of podinit's own.
void check_not_signalled_later(Container& container, const std::string& role, const std::string& name);
// Whether both parts occur, `earlier` first.
bool in_order(const std::string& text, const std::string& earlier, const std::string& later);

// The container's processes whose command line starts so, by their pids outside.
std::vector<pid_t> find_processes(const Container& container, const std::string& command);
pid_t await_process(const Container& container, const std::string& command);
void await_gone(const Container& container, const std::string& command);
// Waits until that process is an orphan, and podinit has acted on its parent's end.
void await_adopted(const Container& container, const std::string& command);
// As podinit's messages name the process: "pid 2 (sh)".
std::string label_of(pid_t pid);
// A value in /proc/PID/status.
std::string status_field(pid_t pid, const std::string& name);
void await_state(pid_t pid, char state);
bool has_no_signal_pending(pid_t pid);
// What the descriptors of a process refer to, as lines of "NUMBER TARGET".
std::string descriptors_of(pid_t pid);

// Waits until podinit has acted on every signal sent to it so far.
void settle(const Container& container);
// Also until the actor has reported every signal sent to it so far: what it has not said by then, it did not get.
void settle(Container& container, const std::string& role, const std::string& name);
// During a stop, which podinit polls: waits until it has looked at every process anew, and acted on what it saw.
void await_scans(const Container& container);
// As settle, for an init that need not be podinit.
void settle_any_init(const Container& container);
// Outlasts a timer. One that rightly does nothing when it runs out leaves no event to wait for.
void watch_for_a_while(int milliseconds = 400);
// How often the process wakes up while it is watched for a while.
long wake_ups(pid_t pid);

// For lower bounds only.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace support

#define CHECK_ORDER(text, earlier, later) CHECK_MESSAGE(support::in_order(text, earlier, later), std::string(text))
