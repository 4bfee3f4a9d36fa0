// A process as /proc shows it, and how that text is read.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/signals.h"
#include "base/time.h"

namespace podinit {

using Pid = int;

// /proc gives start times in these steps.
inline constexpr Micros start_time_step = 10 * millisecond;

enum class Shell : std::uint8_t { no, script, interactive };

// From /proc/PID/stat. A process is its pid together with its start time.
struct ProcStat {
  Micros started = 0;
  Pid pid = 0;
  Pid parent_pid = 0;
  Pid group = 0;
  Pid session = 0;
  SignalSet ignored = 0;  // without the real-time signals, until apply_status
  SignalSet caught = 0;
  std::array<char, 16> name{};
  char state = 'S';
  bool has_terminal = false;
  bool has_threads = false;
  bool unread = false;  // only its pid and its parent's are known
  bool forked = false;  // and has executed no program since

  [[nodiscard]] bool suspended() const { return state == 'T'; }
  [[nodiscard]] bool is_older_than(const ProcStat& other) const {
    return started != other.started ? started < other.started : pid < other.pid;
  }
  [[nodiscard]] bool busy() const { return state == 'R' || state == 'D'; }
};

// Equal where two descriptors refer to one pipe or file. 0 for what carries nothing from process to process.
using StreamId = std::uint64_t;

// From the other files in /proc/PID.
struct ProcDetails {
  StreamId input = 0;
  std::array<StreamId, 2> outputs{};
  bool streams_hidden = false;  // as those of another user are
  bool no_permission = false;   // podinit may not signal it
  bool inner_init = false;      // PID 1 of an inner namespace
  bool may_sigwait = false;     // it may take signals, though it shows no handler
  Shell shell = Shell::no;

  [[nodiscard]] bool interactive() const { return shell == Shell::interactive; }
};

// Reads a /proc/PID/stat line. Nothing for a malformed line, or a process whose threads have all ended.
std::optional<ProcStat> parse_stat(Str line);

// From the text of /proc/PID/status and wchan. It completes the masks: `ignored` gains the signals that the kernel
// would discard for want of a handler.
void apply_status(ProcStat& process, ProcDetails& details, Str status, Str sleeps_in);

// `link` is the target of /proc/PID/fd/N.
StreamId stream_id(Str link);

// gVisor's /proc shows neither masks nor terminals. There this stands in for them, with the guesses that lose no work.
// `input` is the target of /proc/PID/fd/0; `of_shell` says that its parent is a shell, or has ended.
void guess_masks(ProcStat& process, Str input, bool of_shell);

bool may_be_shell(Str name);

// `arguments` is the start of /proc/PID/cmdline.
Shell classify_shell(const ProcStat& process, Str arguments);

}  // namespace podinit
