#include "confine/confiner.h"

#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/status.h"
#include "confine/accounts.h"
#include "confine/credentials.h"
#include "confine/seccomp.h"
#include "os/sys.h"

namespace podinit {
namespace {

constexpr std::size_t longest_error = 900;
constexpr std::size_t longest_account_file = 64 << 20;
constexpr CapSet every_capability = ~CapSet{0};

// What the child that compiles the filter leaves for podinit.
struct Compiled {
  std::size_t size;
  std::array<char, longest_error> error;
  std::array<char, 2048> warnings;
  alignas(8) std::array<char, longest_filter> filter;
};

CapSet read_capability_list(std::span<const Str> names, const char* option, Str word, CapSet meaning, Text& error) {
  CapSet set = 0;
  for (const Str name : names) {
    const std::optional<CapSet> named = equal_any_case(name, word) ? meaning : parse_capability(name);
    if (!named && error.empty()) {
      error.format("{}: bad value '{}'; expected a capability such as net_bind_service, or {}",
                   {option, first(name, 64), word});
    }
    set |= named.value_or(0);
  }
  return set;
}

}  // namespace

int Confiner::confine(SignalQueue& signals) {
  FixedText<longest_error> error;
  const Result<> stop_signal = apply(signals, error);
  if (!stop_signal) {
    error.format("cannot confine the command: {}: {e}", {stop_signal.error().operation, stop_signal.code()});
  }
  if (const int* signal = stop_signal.get(); signal != nullptr && error.empty()) {
    return *signal == 0 ? 0 : status::of_signal(*signal);
  }
  log_.failure(Log::Level::error, "{}", {error.view()});
  return status::refused;
}

Result<> Confiner::apply(SignalQueue& signals, Text& error) {
  const Pages room(2 * Privileges::most_groups * sizeof(Id));
  if (room.empty()) return no_memory;
  TRY_LET(current, read_privileges(room.as<Id>().first(Privileges::most_groups)));
  const ConfineOptions options = read_options(room.as<Id>().last(Privileges::most_groups), error);
  const Plan plan = plan_confinement(current, options);
  if (plan.missing != 0 && error.empty()) {
    error.add("cannot confine the command as asked: podinit is missing ");
    add_capability_names(error, plan.missing);
    if (plan.missing == cap_bit(CAP_SETGID)) error.add(" to change its group");
    error.add("; start the container as root with that, or ask for less");
  }
  if (plan.needs_ambient_set && error.empty()) {
    error.add(
        "--cap-keep: only root can keep a capability here, since this kernel (gVisor?) has no ambient capabilities; "
        "leave out --user, or give the program a file capability with setcap");
  }
  if (!error.empty()) return {};
  if (options.filtered) {
    // Before the drop: the profile may be for root's eyes only.
    TRY_LET(stop_signal, compile(plan.command.caps.bounding, signals, error));
    if (stop_signal != 0 || !error.empty()) return stop_signal;
    // Asked here because, under an emulator, a child could not report that it failed to load the filter.
    const std::uint32_t action = SECCOMP_RET_ALLOW;
    if (SYS_RAW(seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action).code() == ENOSYS) return Error{"seccomp", ENOSYS};
  }
  TRY(assume_privileges(current, plan.command, plan.surplus));
  confinement_.surplus = plan.surplus;
  // After the drop, which resets it. The command could otherwise trace podinit, which has no filter.
  if (options.filtered) TRY(SYS(prctl, PR_SET_DUMPABLE, 0, 0, 0, 0));
  return {};
}

ConfineOptions Confiner::read_options(std::span<Id> groups, Text& error) {
  ConfineOptions options{.no_new_privs = config_.no_new_privs, .filtered = config_.filters()};
  if (!config_.user.empty()) options.account = read_account(groups, error);
  const CapSet keep = read_capability_list(config_.kept_capabilities, "--cap-keep", "none", 0, error);
  if (!config_.kept_capabilities.empty()) options.keep = keep;
  options.drop = read_capability_list(config_.dropped_capabilities, "--cap-drop", "all", every_capability, error);
  if (options.drop != every_capability && (options.drop & keep) != 0 && error.empty()) {
    error.add("--cap-keep and --cap-drop both name ");
    add_capability_names(error, options.drop & keep);
  }
  return options;
}

Account Confiner::read_account(std::span<Id> groups, Text& error) {
  const Pages room(2 * longest_account_file);
  const auto read = [&](const char* path, std::size_t offset) {
    Result<Str> text = room.empty() ? no_memory : read_file(path, room.as().subspan(offset, longest_account_file));
    if (text.value_or("").size() == longest_account_file) text = Error{"read", EFBIG};
    if (has_utf16_mark(text.value_or("")) && error.empty()) {
      error.format("--user: {} is UTF-16; save it as UTF-8", {path});
    }
    // A missing file is an empty one.
    if (!text && text.code() != ENOENT && error.empty()) {
      error.format("--user: cannot read {}: {e}", {path, text.code()});
    }
    return text.value_or("");
  };
  Str home;
  const Account account = resolve_account(
      config_.user, {read("/etc/passwd", 0), read("/etc/group", longest_account_file)}, groups, home, error);
  const Result<char**> with_home = variables_.set(environment_, {"HOME=", home});
  environment_ = with_home.value_or(environment_);
  if (error.empty() && !with_home) error.add("--user: out of memory");
  return account;
}

// In a child, so that all the memory goes back, and a profile that never ends cannot hold up a stop.
Result<> Confiner::compile(CapSet bounding, SignalQueue& signals, Text& error) {
  filter_ = Pages(sizeof(Compiled), Pages::Sharing::with_children);
  if (filter_.empty()) return no_memory;
  Compiled& compiled = filter_.as<Compiled>().front();
  TRY_LET(child, SYS(fork));
  if (child == 0) {
    Text fault(compiled.error);
    Text warnings(compiled.warnings);
    compiled.size = compile_filter(config_, bounding, compiled.filter, fault, warnings);
    if (warnings.overflowed()) {
      warnings.cut_to(warnings.view().rfind('\n', warnings.size() - 32));
      warnings.add("\nand more of the kind");
    }
    ::_exit(0);
  }
  SignalSet awaited = signal_bit(SIGCHLD);
  for (int signal = 1; signal <= last_signal; ++signal) {
    if (has_signal(config_.idle_stop_signals(), signal) && config_.rewritten(signal) != 0) {
      awaited |= signal_bit(signal);
    }
  }
  while (SYS(waitpid, child, nullptr, WNOHANG).value_or(-1) == 0) {
    const int signal = signals.take(awaited, never);
    if (signal == 0 || signal == SIGCHLD || (signal == SIGWINCH && signals.from_terminal())) continue;
    SYS(kill, child, SIGKILL).ignore();
    return signal;
  }
  error.add(compiled.error.data());
  for (Str lines = compiled.warnings.data(); !lines.empty() && error.empty();) {
    log_.warning("--seccomp {}: {}", {config_.seccomp, take_until(lines, '\n')});
  }
  if (compiled.size == 0 && error.empty()) return Error{"compiling the filter", ECANCELED};
  confinement_.filter = {compiled.filter.data(), compiled.size};
  confinement_.profile = config_.seccomp;
  return {};
}

void Confiner::release() {
  confinement_.filter = {};
  filter_ = {};
}

}  // namespace podinit
