#include "proc/process.h"

#include <algorithm>
#include <limits>

namespace podinit {
namespace {

// Fields of /proc/PID/stat, numbered as in proc(5).
enum Field : std::size_t {
  state_field = 3,
  parent_field = 4,
  group_field = 5,
  session_field = 6,
  terminal_field = 7,
  flags_field = 9,
  threads_field = 20,
  started_field = 22,
  ignored_field = 33,
  caught_field = 34,
};

constexpr std::uint64_t forked_without_exec = 0x40;  // PF_FORKNOEXEC

Str status_value(Str status, Str key) {
  const std::size_t at = status.find(key);
  Str rest = at == Str::npos ? "" : skip(status, at + key.size());
  return trim(take_until(rest, '\n'));
}

SignalSet mask_in(Str status, Str key) { return parse_hex(status_value(status, key)).value_or(0); }

bool is_shell(Str name) { return is_one_of("sh bash dash ash zsh ksh ksh93 mksh hush yash csh tcsh fish rbash", name); }

bool is_multiplexer(Str name) { return name == "busybox" || name == "podinit-shell"; }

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
  const Str state = take_until(rest, ' ');
  std::array<std::uint64_t, caught_field + 1> numbers{};
  for (std::size_t field = state_field + 1; field < numbers.size(); ++field) {
    if (rest.empty()) return std::nullopt;
    numbers[field] = parse_unsigned(trim(take_until(rest, ' ')), never / start_time_step).value_or(0);
  }
  if (process.pid == 0 || state.size() != 1) return std::nullopt;
  process.state = state[0];
  // A leader that left by pthread_exit shows as a zombie while its other threads work on.
  if ((process.state == 'Z' || process.state == 'X') && numbers[threads_field] <= 1) return std::nullopt;
  process.parent_pid = to_pid(numbers[parent_field]);
  process.group = to_pid(numbers[group_field]);
  process.has_terminal = numbers[terminal_field] != 0;
  process.has_threads = numbers[threads_field] > 1;
  process.session = to_pid(numbers[session_field]);
  process.forked = (numbers[flags_field] & forked_without_exec) != 0;
  process.started = static_cast<Micros>(numbers[started_field]) * start_time_step;
  process.ignored = numbers[ignored_field];
  process.caught = numbers[caught_field];
  return process;
}

void apply_status(ProcStat& process, ProcDetails& details, Str status, Str sleeps_in) {
  process.ignored |= mask_in(status, "\nSigIgn:");
  process.caught |= mask_in(status, "\nSigCgt:");
  // Inside sigwait(3), the signals show as neither caught nor blocked. Another user's wchan reads 0.
  const bool in_sigwait = sleeps_in.find("sigtimedwait") != Str::npos;
  const SignalSet awaited = in_sigwait ? ~process.ignored : mask_in(status, "\nSigBlk:");
  details.may_sigwait = awaited != 0 || (sleeps_in.size() < 2 && !process.busy());
  details.inner_init = status_value(status, "\nNSpid:").ends_with("\t1");
  SignalSet discarded = signal_bit(SIGWINCH) | signal_bit(SIGURG) | signal_bit(SIGCONT);
  if (details.inner_init) {
    discarded = ~SignalSet{0};
    process.caught |= awaited;
  }
  process.ignored |= discarded & ~process.caught & ~awaited;
}

StreamId stream_id(Str link) {
  const bool device = link.starts_with("/dev/") && !link.starts_with("/dev/shm/");
  if (!link.starts_with("pipe:") && (device || !link.starts_with('/'))) return 0;
  StreamId id = 0xcbf29ce484222325;  // FNV-1a
  for (const char c : link) id = (id ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return id;
}

void guess_masks(ProcStat& process, Str input, bool of_shell) {
  // Anyone may be saving. But a script's trap should not have to wait out the head start for its `sleep`.
  process.caught = Str(process.name.data()) == "sleep" ? 0 : ~SignalSet{0};
  // A script starts a background job with this stdin, and with these two ignored.
  const bool background = of_shell && process.pid != process.group && input == "/dev/null";
  process.ignored = background ? signal_bit(SIGINT) | signal_bit(SIGQUIT) : 0;
  process.has_terminal = input.starts_with("host:") || input.starts_with("/dev/pts/");
}

bool may_be_shell(Str name) { return is_shell(name) || is_multiplexer(name); }

Shell classify_shell(const ProcStat& process, Str arguments) {
  Str program = base_name(take_until(arguments, '\0'));
  take_prefix(program, "-");  // a login shell
  if (is_multiplexer(program)) program = take_until(arguments, '\0');
  if (!is_shell(program)) return Shell::no;

  bool reads_stdin = true;
  bool operands_are_arguments = false;
  while (!arguments.empty()) {
    const Str word = take_until(arguments, '\0');
    if (first(word, 1) != "-" && first(word, 1) != "+") {
      reads_stdin = reads_stdin && operands_are_arguments;
      break;
    }
    const Str letters = first(word, 2) == "--" ? "" : word;
    if (contains(letters, 'i') || word == "--interactive") return Shell::interactive;
    reads_stdin = reads_stdin && !contains(letters, 'c');
    operands_are_arguments = operands_are_arguments || contains(letters, 's');
    if (contains(letters, 'o') || contains(letters, 'O') || is_one_of("--rcfile --init-file", word)) {
      take_until(arguments, '\0');
    }
  }
  // `curl | sh` reads stdin too, but only a shell with a prompt shields itself from these signals.
  const bool shielded = has_signal(process.ignored, SIGTERM) || has_signal(process.ignored | process.caught, SIGTTOU);
  return reads_stdin && process.has_terminal && shielded ? Shell::interactive : Shell::script;
}

}  // namespace podinit
