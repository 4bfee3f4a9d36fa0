#include "config/other_inits.h"

#include "config/values.h"

namespace podinit {

Alias alias_of(Str program) {
  const Str name = base_name(program);
  if (name == "tini" || name == "tini-static") return Alias::tini;
  if (name == "catatonit") return Alias::catatonit;
  return name == "dumb-init" ? Alias::dumb_init : Alias::none;
}

bool is_engines_init(Str program) { return is_one_of("/sbin/docker-init /run/podman-init /dev/init", program); }

SignalTo default_signal_to(Alias alias) {
  if (alias == Alias::none) return SignalTo::group;
  return alias == Alias::dumb_init ? SignalTo::group_all : SignalTo::child;
}

bool is_variable_of(Alias alias, Str name) {
  const Alias owner = name.starts_with("TINI_") ? Alias::tini : Alias::dumb_init;
  return alias == owner && translate_variable(name, "");
}

void follow_job_control_of_alias(Config& config) {
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) {
    std::int8_t& rewrite = config.rewrites[static_cast<std::size_t>(signal)];
    if (rewrite != 0) continue;
    if (config.alias == Alias::catatonit || (config.alias == Alias::tini && signal != SIGTSTP)) {
      rewrite = Config::dropped;
    }
    if (config.alias == Alias::dumb_init && config.signal_to != SignalTo::child) rewrite = SIGSTOP;
  }
}

std::optional<Translation> translate_variable(Str name, Str value) {
  value = trim(value);
  // They refuse no value, so neither does podinit: all but a plain "off" counts as on.
  const bool on = !value.empty() && parse_switch(value).value_or(true);
  const bool off = !value.empty() && !on;
  if (name == "TINI_SUBREAPER") return Translation{};
  if (name == "TINI_KILL_PROCESS_GROUP") return Translation{on ? 'g' : '\0', "1"};
  if (name == "DUMB_INIT_SETSID") return Translation{off ? 'c' : '\0', "1"};
  if (name == "DUMB_INIT_DEBUG") return Translation{on ? 'v' : '\0', "2"};
  if (name != "TINI_VERBOSITY") return std::nullopt;
  const std::uint64_t level = parse_unsigned(value, 999).value_or(1);  // 1 is tini's default
  if (level == 0) return Translation{'q', "1"};
  return Translation{level > 1 ? 'v' : '\0', level == 2 ? "1" : "2"};
}

}  // namespace podinit
