#include "proc/process.h"

#include <algorithm>
#include <limits>

namespace podinit {
namespace {

// Fields of /proc/PID/stat, numbered as in proc(5).
enum Field : std::size_t { state = 3, ppid, pgrp, session, tty_nr, flags = 9, utime = 14, stime };
enum LaterField : std::size_t { num_threads = 20, starttime = 22, sigignore = 33, sigcatch };

constexpr std::uint64_t forked_without_exec = 0x40;  // PF_FORKNOEXEC

SignalSet mask_in(Str status, Str key) { return parse_hex(value_after(status, key)).value_or(0); }

Pid to_pid(std::uint64_t number) { return number <= std::numeric_limits<Pid>::max() ? static_cast<Pid>(number) : 0; }

}  // namespace

std::optional<ProcStat> parse_stat(Str line) {
  // The name may hold anything, parentheses too.
  const std::size_t name_start = line.find('(');
  const std::size_t name_end = line.rfind(')');
  if (name_start == Str::npos || name_end == Str::npos || name_end < name_start) return std::nullopt;
  ProcStat process;
  process.pid = to_pid(parse_unsigned(trim(first(line, name_start)), never).value_or(0));
  const Str name = first(skip(first(line, name_end), name_start + 1), process.name.size() - 1);
  std::copy(name.begin(), name.end(), process.name.begin());

  Str rest = skip(line, name_end + 2);
  const Str letter = take_until(rest, ' ');
  std::array<std::uint64_t, sigcatch + 1> numbers{};
  for (std::size_t field = Field::state + 1; field < numbers.size(); ++field) {
    if (rest.empty()) return std::nullopt;
    numbers[field] = parse_unsigned(trim(take_until(rest, ' ')), never / start_time_step).value_or(0);
  }
  if (process.pid == 0 || letter.size() != 1) return std::nullopt;
  process.state = letter[0];
  // A leader that left by pthread_exit shows as a zombie while its other threads work on.
  if ((process.state == 'Z' || process.state == 'X') && numbers[num_threads] <= 1) return std::nullopt;
  process.parent_pid = to_pid(numbers[ppid]);
  process.group = to_pid(numbers[pgrp]);
  process.has_terminal = numbers[tty_nr] != 0;
  process.session = to_pid(numbers[session]);
  process.threads = static_cast<unsigned>(numbers[num_threads]);
  process.forked = (numbers[flags] & forked_without_exec) != 0;
  process.started = static_cast<Micros>(numbers[starttime]) * start_time_step;
  process.cpu_time = after(static_cast<Micros>(numbers[utime]) * start_time_step,
                           static_cast<Micros>(numbers[stime]) * start_time_step);
  process.ignored = numbers[sigignore];
  process.caught = numbers[sigcatch];
  return process;
}

void apply_status(Facts& process, Str status, Str sleeps_in) {
  process.ignored |= mask_in(status, "\nSigIgn:");
  process.caught |= mask_in(status, "\nSigCgt:");
  process.pending = mask_in(status, "\nShdPnd:");
  // Inside sigwait(3), the signals show as neither caught nor blocked.
  process.blocked = sleeps_in.find("sigtimedwait") != Str::npos ? ~SignalSet{0} : mask_in(status, "\nSigBlk:");
  process.waits_for_jobs = sleeps_in.find("sigsuspend") != Str::npos;
  process.waits_on_pipe = sleeps_in.find("pipe_") != Str::npos;
  process.sleeps = parse_unsigned(value_after(status, "\nvoluntary_ctxt_switches:"), never).value_or(0);
  const bool inner_init = value_after(status, "\nNSpid:").ends_with("\t1");
  const SignalSet harmless = signal_bit(SIGWINCH) | signal_bit(SIGURG) | signal_bit(SIGCONT);
  process.ignored |= (inner_init ? ~SignalSet{0} : harmless) & ~process.caught & ~process.blocked;
}

void guess_masks(ProcStat& process, Str input, bool of_shell) {
  // A script starts a background job with this stdin, and with these two ignored.
  const bool background = of_shell && process.pid != process.group && input == "/dev/null";
  process.ignored = background ? signal_bit(SIGINT) | signal_bit(SIGQUIT) : 0;
  process.caught = Str(process.name.data()) == "sleep" ? 0 : ~process.ignored;
  process.masks_guessed = true;
  process.has_terminal = input.starts_with("host:") || input.starts_with("/dev/pts/");
}

bool waits_in_vfork(Str wchan) { return wchan.find("clone") != Str::npos || wchan.find("fork") != Str::npos; }

// Any client, and any job that listens for its own helpers, takes what port the kernel gives it, from 32768 up.
std::optional<std::uint64_t> server_socket(Str line, bool is_udp) {
  constexpr std::uint64_t first_ephemeral_port = 32768;
  Str port = word_at(line, 1);
  take_until(port, ':');
  const bool awaits_anyone = word_at(line, 3) == (is_udp ? "07" : "0A");
  if (!awaits_anyone || parse_hex(port).value_or(first_ephemeral_port) >= first_ephemeral_port) return std::nullopt;
  return parse_unsigned(word_at(line, 9), never);
}

StreamId stream_id(Str link) {
  const bool device = link.starts_with("/dev/") && !link.starts_with("/dev/shm/");
  if (!link.starts_with("pipe:") && (device || !link.starts_with('/'))) return 0;
  return hash_of(link) * 2 + (link.starts_with('/') ? 0 : 1);
}

}  // namespace podinit
