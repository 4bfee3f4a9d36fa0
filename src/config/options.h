// The one option table. It drives the flags, the PODINIT_* variables and --help.
#pragma once

#include <span>

#include "base/text.h"
#include "config/config.h"

namespace podinit {

// Null for a good value. For a bad one, what is accepted.
using Expected = const char*;

struct Option {
  enum class Kind : std::uint8_t {
    single,   // the last value wins
    list,     // repeatable; a comma-separated list does the same
    target,   // single, and never shown whole
    targets,  // repeatable; a list in the variable only, and never shown whole
    header,   // repeatable; no list, and its value is never shown
    job,      // configures no run, and so has no variable
    probes,   // a job that takes targets
  };

  const char* name;   // empty for an option that has only a letter
  const char* value;  // how --help calls the value; empty for a switch, which gets "true" when it stands alone
  const char* help;
  Expected (*apply)(Config&, Str value);
  char letter = 0;
  Kind kind = Kind::single;

  [[nodiscard]] bool takes_value() const { return *value != '\0'; }
  [[nodiscard]] bool has_variable() const { return *name != '\0' && kind != Kind::job && kind != Kind::probes; }
  [[nodiscard]] bool repeats() const { return kind != Kind::single && kind != Kind::target && kind != Kind::job; }
  [[nodiscard]] bool takes_targets() const { return kind == Kind::targets || kind == Kind::probes; }
};

std::span<const Option> options();

void write_help(Text& out);

}  // namespace podinit
