// Everything that the options and the environment can set, with the defaults.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "base/bit_set.h"
#include "base/signals.h"
#include "base/time.h"
#include "base/vector.h"
#include "config/target.h"
#include "os/log_options.h"

namespace podinit {

enum class Job : std::uint8_t { run, help, version, licence, install, probe };
enum class SignalTo : std::uint8_t { group, group_all, child, automatic };
// The other init whose name podinit runs under.
enum class Alias : std::uint8_t { none, tini, catatonit, dumb_init };

inline constexpr Micros usual_head_start = 5 * second;

using HoldSet = unsigned;
inline constexpr HoldSet hold_before = 1;
inline constexpr HoldSet hold_failure = 2;
inline constexpr HoldSet hold_exit = 4;

struct Config : LogOptions {  // NOLINT(clang-analyzer-optin.performance.Padding): there is one, grouped for the reader
  static constexpr std::size_t most_targets = 64;
  static constexpr std::size_t most_listed = 1024;  // in each of the other lists
  static constexpr std::size_t list_room = 2 * most_targets + HttpOptions::most_headers + 3 * most_listed;
  static constexpr std::int8_t dropped = -1;

  bool has_tls = false;  // this program, whatever the options are

  Job job = Job::run;
  Alias alias = Alias::none;
  char** command = nullptr;  // NULL-terminated; null with no command
  Str install_to;
  bool exec = false;  // podinit becomes the command
  bool pause = false;
  bool pause_replaces_command = false;

  SignalTo signal_to = SignalTo::group;
  std::array<std::int8_t, last_signal + 1> rewrites{};  // by signal: 0 for none, `dropped`, or the new signal
  SignalSet stop_signals = signal_bit(SIGTERM) | signal_bit(SIGINT);
  int first_stop_signal = 0;
  bool declares_interrupt = false;  // as a --stop-signal
  bool stops_on_outside = false;    // any signal from outside the PID namespace is a request
  Micros stop_delay = 0;
  std::optional<Micros> head_start;
  std::optional<Micros> grace;
  Micros drain = 5 * second;
  bool drain_given = false;
  Micros timeout = never;
  bool wait_all = false;
  BitSet<256> ok_statuses;

  bool tests_stop = false;
  Micros test_after = 0;
  Str test_target;                  // in place of that
  bool test_awaits_engine = false;  // in place of either
  Micros test_limit = 10 * second;
  Vector<Str> expectations;
  bool tests_with_podinit = false;
  bool as_no_init = false;  // podinit does only what the kernel would, with the command as PID 1

  HoldSet holds = 0;
  Str hold_file;
  Micros hold_timeout = hour;
  bool control = false;

  Vector<Str> targets;                   // as they were written
  BitSet<most_targets> unshown_targets;  // those that may be a piece of another's secret
  Micros wait_timeout = never;
  HttpOptions http;

  int parent_death_signal = 0;
  bool warns_of_orphans = false;

  Str user;
  Vector<Str> kept_capabilities;
  Vector<Str> dropped_capabilities;
  bool no_new_privs = false;
  Str seccomp;
  Vector<Str> denied_calls;

  // Before the options are read: `room` holds list_room items.
  void use_storage(std::span<Str> room) {
    targets = Vector(room.last(most_targets));
    expectations = Vector(room.last(2 * most_targets).first(most_targets));
    http.headers = Vector(room.subspan(3 * most_listed, HttpOptions::most_headers));
    kept_capabilities = Vector(room.subspan(0, most_listed));
    dropped_capabilities = Vector(room.subspan(most_listed, most_listed));
    denied_calls = Vector(room.subspan(2 * most_listed, most_listed));
  }

  [[nodiscard]] bool filters() const { return !seccomp.empty() || !denied_calls.empty(); }
  [[nodiscard]] bool confines() const {
    return !user.empty() || !kept_capabilities.empty() || !dropped_capabilities.empty() || no_new_privs || filters();
  }
  [[nodiscard]] bool grace_ends_within_delay() const {
    return stop_delay > 0 && grace.value_or(never) != never && grace <= stop_delay;
  }
  [[nodiscard]] Micros head_start_within(Micros limit) const {
    return head_start.value_or(std::min(usual_head_start, limit / 2));
  }
  [[nodiscard]] bool may_hold() const { return holds != 0 || !hold_file.empty(); }
  [[nodiscard]] bool may_retry() const { return (holds & ~hold_before) != 0 || !hold_file.empty(); }
  // While no command runs.
  [[nodiscard]] SignalSet idle_stop_signals() const { return stop_signals | signal_bit(SIGQUIT); }
  [[nodiscard]] bool listens() const { return control || may_hold(); }

  // The signal that goes out for one that came in; 0 if it is dropped.
  [[nodiscard]] int rewritten(int signal) const {
    const std::int8_t to = rewrites[static_cast<std::size_t>(signal)];
    if (to == dropped) return 0;
    return to == 0 ? signal : to;
  }
  [[nodiscard]] bool is_ok(int status) const { return ok_statuses.has(static_cast<std::size_t>(status)); }
};

}  // namespace podinit
