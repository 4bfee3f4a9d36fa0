#include "config/other_inits.h"

#include "config/values.h"

namespace podinit {

SignalTo default_signal_to(Str program) {
  const Str name = base_name(program);
  if (name == "dumb-init") return SignalTo::group_all;
  return index_in("tini tini-static catatonit", name) >= 0 ? SignalTo::child : SignalTo::group;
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
