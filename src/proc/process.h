// A process as /proc shows it, and how that text is read. Nothing here knows of stopping.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/signals.h"
#include "base/time.h"

namespace podinit {

using Pid = int;

// /proc gives start times and CPU times in these steps.
inline constexpr Micros start_time_step = 10 * millisecond;

// From /proc/PID/stat. A process is its pid together with its start time.
struct ProcStat {
  Micros started = 0;
  Pid pid = 0;
  Pid parent_pid = 0;
  Pid group = 0;
  Pid session = 0;
  SignalSet ignored = 0;  // without the real-time signals, until apply_status
  SignalSet caught = 0;
  Micros cpu_time = 0;  // of all its threads
  std::array<char, 16> name{};
  unsigned threads = 1;
  char state = 'S';
  bool has_terminal = false;
  bool forked = false;  // and has executed no program since
  bool masks_guessed = false;

  [[nodiscard]] bool suspended() const { return state == 'T'; }
  [[nodiscard]] bool busy() const { return state == 'R' || state == 'D'; }
  [[nodiscard]] bool is_older_than(const ProcStat& other) const {
    return started != other.started ? started < other.started : pid < other.pid;
  }
};

enum class Program : std::uint8_t {
  other,
  unknown,  // it shows no arguments, as in the middle of its exec or its exit
  script,   // a shell with no prompt, or a subshell
  interactive_shell,
  sleep,
  idler,  // any other program that only passes time
};

// An exec session came in by `docker exec`, or descends from one that did.
enum class Origin : std::uint8_t { unrelated, descendant, exec_session };

// Equal where two descriptors refer to one pipe or file. 0 for what carries nothing from process to process.
using StreamId = std::uint64_t;
inline bool is_pipe(StreamId stream) { return stream % 2 == 1; }

// What cannot be read keeps its default.
struct Facts : ProcStat {
  SignalSet blocked = 0;  // inside sigwait(3), all
  SignalSet pending = 0;
  std::uint64_t sleeps = 0;    // how often it has gone to sleep
  std::uint64_t waits_at = 0;  // a sleeping script's stack pointer
  Micros idles_for = 0;        // from its start: the length of a `sleep`, and `never` for any other idler
  StreamId input = 0;          // 0 too for the stdin that it shares with podinit
  std::array<StreamId, 2> outputs{};
  unsigned user = 0;
  unsigned user_group = 0;
  Program program = Program::other;
  Origin origin = Origin::unrelated;
  bool reads_null = false;      // its stdin is /dev/null, and not open for writing
  bool waits_for_jobs = false;  // a script in `wait`, where its shell shows that
  bool waits_on_pipe = false;
  bool foreground = false;     // its parent is a script that waits for it
  bool listens = false;        // on a fixed TCP or UDP port; read only on demand
  bool no_permission = false;  // podinit may not signal it

  [[nodiscard]] bool is_script() const { return program == Program::script; }
  [[nodiscard]] bool is_interactive() const { return program == Program::interactive_shell; }
  [[nodiscard]] bool is_shell() const { return is_script() || is_interactive(); }
  [[nodiscard]] bool is_idler() const { return program == Program::idler || program == Program::sleep; }
  [[nodiscard]] bool idles_beyond(Micros age) const { return is_idler() && idles_for > age; }
  // By a handler, sigwait or signalfd. A shell blocks signals only for a moment.
  [[nodiscard]] SignalSet handled() const { return (caught | (is_shell() ? 0 : blocked)) & ~ignored; }
};

// Reads a /proc/PID/stat line. Nothing for a malformed line, or a process whose threads have all ended.
std::optional<ProcStat> parse_stat(Str line);

// From the text of /proc/PID/status and wchan. `ignored` gains the signals that the kernel would discard.
void apply_status(Facts& process, Str status, Str sleeps_in);

// gVisor's /proc shows neither masks nor terminals. There this stands in for them, with the guesses that lose no work.
// `input` is the target of /proc/PID/fd/0; `of_shell` says that its parent is a shell, or has ended.
void guess_masks(ProcStat& process, Str input, bool of_shell);

// Whether /proc/PID/wchan shows a parent that waits in vfork(2). Its state is D, although no disk is involved.
bool waits_in_vfork(Str wchan);

// The socket's inode, for a line of /proc/net/tcp, udp or their IPv6 twins that shows a server's port.
std::optional<std::uint64_t> server_socket(Str line, bool is_udp);

// `link` is the target of /proc/PID/fd/N.
StreamId stream_id(Str link);

// In programs.cpp. Whether a program of this name may be a shell, and whether it may be anything but Program::other.
bool may_be_shell(Str name);
bool may_be_special(Str name);
// Sets `program` and `idles_for`. `arguments` is the start of /proc/PID/cmdline. `copies_data` says that its stdin or
// stdout is its own, and neither podinit's nor a terminal.
void classify(Facts& process, Str arguments, bool copies_data);

}  // namespace podinit
