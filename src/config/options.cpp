#include "config/options.h"

#include <climits>

#include "base/keywords.h"
#include "config/values.h"

namespace podinit {
namespace {

template <class Field>
Expected set_duration(Field& field, Str value) {
  const auto duration = parse_duration(value);
  if (!duration) return "a duration such as 30, 1.5s, 500ms, 2m, 1h30m or never";
  field = *duration;
  return nullptr;
}

Expected set_switch(bool& field, Str value) {
  const auto on = parse_switch(value);
  if (!on) return "1, 0, true, false, yes, no, on or off";
  field = *on;
  return nullptr;
}

Expected set_path(Str& field, Str value) {
  field = value;
  return value.empty() || value.size() >= PATH_MAX ? "a path" : nullptr;
}

// For a switch that stands for one value of another option.
template <class T>
Expected set_if_on(T& field, T chosen, Str value) {
  bool on = false;
  const Expected expected = set_switch(on, value);
  if (on) field = chosen;
  return expected;
}

Expected set_signal_to(Config& config, Str value) {
  static constexpr std::array<Keyword<SignalTo>, 4> modes{{{"group", SignalTo::group},
                                                           {"group-all", SignalTo::group_all},
                                                           {"child", SignalTo::child},
                                                           {"auto", SignalTo::automatic}}};
  const std::optional<SignalTo> mode = value_of(modes, value);
  config.signal_to = mode.value_or(config.signal_to);
  return mode ? nullptr : "group, group-all, child or auto";
}

Expected set_log_format(Config& config, Str value) {
  const bool json = equal_any_case(value, "json");
  if (!json && !equal_any_case(value, "text")) return "text or json";
  config.log_format = json ? LogFormat::json : LogFormat::text;
  return nullptr;
}

// SIGKILL and SIGSTOP never reach podinit, and SIGCHLD is its own.
std::optional<int> parse_forwardable(Str text) {
  const auto signal = parse_signal(text);
  if (!signal || *signal == SIGKILL || *signal == SIGSTOP || *signal == SIGCHLD) return std::nullopt;
  return signal;
}

Expected add_rewrite(Config& config, Str value) {
  const auto from = parse_forwardable(take_until(value, ':'));
  const auto to = trim(value) == "0" ? std::optional<int>(Config::dropped) : parse_signal(value);
  if (!from || !to) return "FROM:TO, such as TERM:QUIT, 15:3 or HUP:0; FROM cannot be KILL, STOP or CHLD";
  config.rewrites[static_cast<std::size_t>(*from)] = static_cast<std::int8_t>(*to);
  return nullptr;
}

Expected add_stop_signal(Config& config, Str value) {
  if (equal_any_case(value, "outside")) {
    config.stops_on_outside = true;
    return nullptr;
  }
  const auto signal = parse_forwardable(value);
  if (!signal) return "outside, or a signal such as QUIT, sigquit, 3 or RTMIN+3, but not KILL, STOP or CHLD";
  config.stop_signals |= signal_bit(*signal);
  if (config.first_stop_signal == 0) config.first_stop_signal = *signal;
  config.declares_interrupt = config.declares_interrupt || signal == SIGINT;
  return nullptr;
}

Expected add_ok_status(Config& config, Str value) {
  const auto status = parse_unsigned(value, 255);
  if (!status) return "an exit status from 0 to 255";
  config.ok_statuses.add(static_cast<std::size_t>(*status));
  return nullptr;
}

Expected add_hold(Config& config, Str value) {
  Str unknown;
  config.holds |= parse_hold_words(value, unknown);
  return unknown.empty() && !value.empty() ? nullptr : "before, failure or exit";
}

Expected check_target(const Config& config, Str value) {
  Target target;
  if (const Expected expected = parse_target(value, target)) return expected;
  if (target.tls != Target::Tls::none && !config.has_tls) {
    return "tcp://HOST:PORT, or exec: with a client such as curl; for TLS, use podinit-tls in place of podinit";
  }
  return nullptr;
}

Expected add_target(Config& config, Str value) {
  if (const Expected expected = check_target(config, value)) return expected;
  return config.targets.push(value) ? nullptr : "at most 64 targets";
}

Expected set_test_stop(Config& config, Str value) {
  const std::optional<Micros> duration = parse_duration(value);
  config.tests_stop = true;
  config.test_after = duration.value_or(0);
  config.test_awaits_engine = value == "request";
  config.test_target = duration || config.test_awaits_engine ? "" : value;
  if (duration || config.test_awaits_engine) return nullptr;
  if (value.find_first_of(":/") == Str::npos) {
    return "a duration such as 5s, a target such as http://localhost:8080/, or request";
  }
  return check_target(config, value);
}

Expected add_expectation(Config& config, Str value) {
  Target target;
  if (!value.starts_with('/') && !value.starts_with("file:") && !value.starts_with("exec:")) {
    return "a whole path such as /data/saved, or exec:COMMAND";
  }
  if (const Expected expected = parse_target(value, target)) return expected;
  return config.expectations.push(value) ? nullptr : "at most 64 targets";
}

Expected add_probe(Config& config, Str value) {
  if (config.job == Job::run) config.job = Job::probe;
  return add_target(config, value);
}

// Names are looked up later, so that a run without these options touches neither library.
Expected add_name(Vector<Str>& list, Str value) {
  return !value.empty() && list.push(value) ? nullptr : "a list of up to 1024 names";
}

Expected set_parent_death_signal(Config& config, Str value) {
  config.parent_death_signal = parse_signal(value).value_or(0);
  return config.parent_death_signal == 0 ? "a signal such as TERM, sigkill or 15" : nullptr;
}

Expected set_install(Config& config, Str value) {
  config.job = Job::install;
  return set_path(config.install_to, value);
}

Expected set_user(Config& config, Str value) {
  config.user = value;
  return value.empty() || value.front() == ':' ? "USER or USER:GROUP, as names or numbers" : nullptr;
}

Expected add_verbosity(Config& config, Str value) {
  const auto on = parse_switch(value);
  const auto count = on ? std::optional<std::uint64_t>(*on ? 1 : 0) : parse_unsigned(value, 9);
  if (!count) return "a count from 0 to 9, or a switch such as true";
  config.verbosity += static_cast<int>(*count);
  return nullptr;
}

// NOLINTNEXTLINE(*-avoid-c-arrays): its length follows from its rows
constexpr Option table[] = {
    {"signal-to", "MODE", "choose who gets signals: group (default), group-all, child or auto", set_signal_to},
    {"", "", "same as --signal-to group-all",
     [](Config& c, Str v) { return set_if_on(c.signal_to, SignalTo::group_all, v); }, 'g'},
    {"single-child", "", "same as --signal-to child",
     [](Config& c, Str v) { return set_if_on(c.signal_to, SignalTo::child, v); }, 'c'},
    {"rewrite", "FROM:TO", "forward TO in place of FROM; a TO of 0 drops the signal", add_rewrite, 'r',
     Option::Kind::list},
    {"stop-signal", "SIGNAL", "also stop on this signal; 'outside' means any that the runtime sends", add_stop_signal,
     0, Option::Kind::list},
    {"stop-delay", "DUR", "wait this long before forwarding a stop request",
     [](Config& c, Str v) { return set_duration(c.stop_delay, v); }},
    {"head-start", "DUR", "let the command stop alone for this long, and then signal its group",
     [](Config& c, Str v) { return set_duration(c.head_start, v); }},
    {"grace", "DUR", "kill everything this long after a stop request",
     [](Config& c, Str v) { return set_duration(c.grace, v); }},
    {"drain", "DUR",
     "time until SIGKILL for what ignores SIGTERM, or outlives a command that ends by itself (default 5s)",
     [](Config& c, Str v) {
       c.drain_given = true;
       return set_duration(c.drain, v);
     }},
    {"wait-all", "", "after the command succeeds, wait for its other processes",
     [](Config& c, Str v) { return set_switch(c.wait_all, v); }},
    {"timeout", "DUR", "stop the command after this long, and exit 124",
     [](Config& c, Str v) { return set_duration(c.timeout, v); }},
    {"exit-ok", "CODE", "turn this exit status of the command into 0", add_ok_status, 'e', Option::Kind::list},
    {"test-stop", "MOMENT", "test a stop: after a DUR, once a TARGET is up, or on 'request'", set_test_stop, 0,
     Option::Kind::target},
    {"test-expect", "TARGET", "fail the test unless this /PATH exists or exec:CMD succeeds", add_expectation, 0,
     Option::Kind::targets},
    {"test-with-podinit", "", "test how the image would stop if it had podinit",
     [](Config& c, Str v) { return set_switch(c.tests_with_podinit, v); }},
    {"test-limit", "DUR", "give the test this grace period (default 10s)",
     [](Config& c, Str v) { return set_duration(c.test_limit, v); }},
    {"pause", "", "run no command, and wait for a stop request",
     [](Config& c, Str v) { return set_switch(c.pause, v); }, 'P'},
    {"exec", "", "replace podinit with COMMAND, as gosu does", [](Config& c, Str v) { return set_switch(c.exec, v); }},
    {"hold", "WHEN", "keep the container open: 'before' the start, on 'failure' or 'exit'", add_hold, 0,
     Option::Kind::list},
    {"hold-file", "PATH", "also read the words for --hold from this file",
     [](Config& c, Str v) { return set_path(c.hold_file, v); }},
    {"hold-timeout", "DUR", "end a hold if nobody runs ctl for this long (default 1h)",
     [](Config& c, Str v) { return set_duration(c.hold_timeout, v); }},
    {"control", "", "answer podinit ctl, even with no --hold",
     [](Config& c, Str v) { return set_switch(c.control, v); }},
    {"wait-for", "TARGET", "start the command only when this answers", add_target, 0, Option::Kind::targets},
    {"wait-timeout", "DUR", "give up waiting after this long, and exit 124",
     [](Config& c, Str v) { return set_duration(c.wait_timeout, v); }},
    {"http-header", "HEADER", "send this 'NAME: VALUE' to every HTTP target",
     [](Config& c, Str v) { return c.http.add_header(v); }, 0, Option::Kind::header},
    {"http-status", "CODE", "accept these statuses, as in 200,401,500-599 (default 200-399)",
     [](Config& c, Str v) { return c.http.add_statuses(v); }, 0, Option::Kind::list},
    {"user", "USER[:GROUP]", "run as this user", set_user},
    {"cap-keep", "CAP", "keep only these capabilities, or none",
     [](Config& c, Str v) { return add_name(c.kept_capabilities, v); }, 0, Option::Kind::list},
    {"cap-drop", "CAP", "drop these capabilities, or all",
     [](Config& c, Str v) { return add_name(c.dropped_capabilities, v); }, 0, Option::Kind::list},
    {"no-new-privs", "", "let no program gain privilege",
     [](Config& c, Str v) { return set_switch(c.no_new_privs, v); }},
    {"seccomp", "FILE", "filter system calls by this JSON profile",
     [](Config& c, Str v) { return set_path(c.seccomp, v); }},
    {"seccomp-deny", "CALL", "fail these calls with EPERM, or as in CALL:ERRNO",
     [](Config& c, Str v) { return add_name(c.denied_calls, v); }, 0, Option::Kind::list},
    {"termination-log", "PATH", "write a failure's cause here (default /dev/termination-log)",
     [](Config& c, Str v) { return set_path(c.termination_log, v); }},
    {"log-format", "FORMAT", "text (default) or json", set_log_format},
    {"verbose", "", "say what podinit does; twice for every signal", add_verbosity, 'v'},
    {"quiet", "", "print errors only", [](Config& c, Str v) { return set_switch(c.quiet, v); }, 'q'},
    {"", "SIGNAL", "get this signal when podinit's parent dies", set_parent_death_signal, 'p'},
    {"", "", "warn of each orphan that is reaped", [](Config& c, Str v) { return set_switch(c.warns_of_orphans, v); },
     'w'},
    {"", "", "do nothing; accepted for tini's sake",
     [](Config& /*config*/, Str /*value*/) -> Expected { return nullptr; }, 's'},
    {"probe", "TARGET", "try this once, as a health check: exit 0 or 1", add_probe, 0, Option::Kind::probes},
    {"install", "PATH", "copy this binary to a file, or into a folder", set_install, 0, Option::Kind::job},
    {"", "", "same as --license", [](Config& c, Str v) { return set_if_on(c.job, Job::licence, v); }, 'L',
     Option::Kind::job},
    {"license", "", "print the licences", [](Config& c, Str v) { return set_if_on(c.job, Job::licence, v); }, 'l',
     Option::Kind::job},
    {"help", "", "print this text", [](Config& c, Str v) { return set_if_on(c.job, Job::help, v); }, 'h',
     Option::Kind::job},
    {"version", "", "print the version", [](Config& c, Str v) { return set_if_on(c.job, Job::version, v); }, 'V',
     Option::Kind::job},
};

static_assert(std::size(table) <= 64, "a set of options is one 64-bit word");

}  // namespace

std::span<const Option> options() { return table; }

void write_help(Text& out) {
  constexpr std::size_t help_column = 30;
  out.add(
      "usage: podinit [OPTION]... [--] COMMAND [ARG]...\n"
      "       podinit [OPTION]... --pause\n"
      "       podinit [OPTION]... --wait-for TARGET\n"
      "       podinit [OPTION]... --probe TARGET\n"
      "       podinit ctl why [--json] | status [--json] | shell [-c SCRIPT | -- CMD]\n"
      "                   | hold | run | retry | continue | exit CODE | ready\n"
      "                   | live [-- CMD]\n"
      "       podinit --install PATH\n"
      "\n"
      "podinit is a container init. It runs COMMAND, forwards signals and reaps orphans.\n"
      "It lets every process finish, and then exits with COMMAND's status.\n"
      "ctl why says what each process of a container is waiting for. ctl hold stops\n"
      "COMMAND and keeps the container. Then ctl retry starts COMMAND again, and\n"
      "ctl exit ends the container.\n\n");
  for (const Option& option : table) {
    const std::size_t line = out.size();
    const bool named = *option.name != '\0';
    if (option.letter != 0) out.format(named ? "  -{}, " : "  -{}", {Str(&option.letter, 1)});
    if (named) out.format(option.letter != 0 ? "--{}" : "      --{}", {option.name});
    out.format(option.repeats() ? " {}..." : " {}", {option.value});
    for (std::size_t column = out.size() - line; column < help_column; ++column) out.add(' ');
    out.format("{}\n", {option.help});
  }
  out.add(
      "\nOptions are variables too: --stop-delay is PODINIT_STOP_DELAY.\n"
      "You can repeat each option that ends in '...'. Except for a TARGET or a HEADER,\n"
      "you can also separate its values with commas.\n"
      "DUR is 30, 1.5s, 500ms, 1h30m or never.\n"
      "TARGET is HOST:PORT, /PATH, exec:CMD or a URL: http://, postgres://, redis://,\n"
      "mysql://, amqp://, dns://, unix:/// and more; in podinit-tls, https:// too.\n"
      "Exit status: 124 timed out, 125 bad usage or podinit's own failure,\n"
      "126 COMMAND cannot be executed, 127 COMMAND is not found.\n"
      "A test exits 0 for PASS, 1 for FAIL and 2 for UNSURE. See podinit(1).\n");
}

}  // namespace podinit
