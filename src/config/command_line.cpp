#include "config/command_line.h"

#include <bit>

#include "config/options.h"
#include "config/other_inits.h"
#include "config/target_list.h"
#include "config/values.h"

namespace podinit {
namespace {

constexpr Str variable_prefix = "PODINIT_";
// Those that have done their work by the launch.
constexpr Str options_of_exec =
    "exec wait-for wait-timeout http-header http-status user cap-keep cap-drop no-new-privs seccomp seccomp-deny "
    "termination-log log-format quiet";
// Those that say how to test, and not how podinit is to stop.
constexpr Str options_of_test =
    "test-stop test-limit test-expect test-with-podinit stop-signal exit-ok wait-for wait-timeout http-header "
    "http-status log-format quiet";

const Option* option_of_letter(char letter) {
  for (const Option& option : options()) {
    if (letter != 0 && option.letter == letter) return &option;
  }
  return nullptr;
}

const Option* option_of_variable(Str name) {
  if (!take_prefix(name, variable_prefix)) return nullptr;
  for (const Option& option : options()) {
    const Str flag = option.name;
    bool same = option.has_variable() && flag.size() == name.size();
    for (std::size_t i = 0; same && i < name.size(); ++i) same = name[i] == (flag[i] == '-' ? '_' : to_upper(flag[i]));
    if (same) return &option;
  }
  return nullptr;
}

// The options that set one and the same thing share a bit, so that a flag for it wins over all their variables.
std::uint64_t setting_of(const Option& option) {
  const auto is = [&](Str letters) { return option.letter != 0 && contains(letters, option.letter); };
  for (const Option& other : options()) {
    const bool alias = (is("gc") && Str(other.name) == "signal-to") || (is("q") && other.letter == 'v');
    if (alias || &other == &option) return std::uint64_t{1} << (&other - options().data());
  }
  return 0;
}

std::uint64_t settings_of(Str names) {
  std::uint64_t settings = 0;
  for (const Option& option : options()) settings |= is_one_of(names, option.name) ? setting_of(option) : 0;
  return settings;
}

// Kubernetes gives each container NAME_SERVICE_HOST, NAME_PORT_80_TCP and more for every Service in its namespace, and
// the Service may be named podinit or podinit-web.
bool is_service_variable(Str name) {
  return name.find("_SERVICE_HOST") != Str::npos || name.ends_with("_PORT") || name.find("_PORT_") != Str::npos;
}

class Reader {
 public:
  Reader(Config& config, Text& error) : config_(config), error_(error) {}

  void read_flags(char** arguments) {
    for (next_ = arguments; *next_ != nullptr;) {
      Str word = *next_;
      if (word.size() < 2 || word.front() != '-') break;
      ++next_;
      if (word == "--") break;
      take_prefix(word, "--") ? read_long(word) : read_letters(skip(word, 1));
    }
    if (*next_ != nullptr) config_.command = next_;
  }

  // Leaves alone whatever has been set before.
  void read_variables(char* const* environment, bool of_other_inits) {
    const std::uint64_t settled = settled_ | settings_;
    for (; *environment != nullptr; ++environment) {
      Str value = *environment;
      const Str name = take_until(value, '=');
      const Translation theirs =
          of_other_inits ? translate_variable(name, value).value_or(Translation{}) : Translation{0, value};
      const Option* option = of_other_inits ? option_of_letter(theirs.letter) : option_of_variable(name);
      if (option != nullptr && !trim(value).empty() && (settled & setting_of(*option)) == 0) {
        apply(*option, "", name, theirs.value);
      }
    }
  }

  // As if these options had been given, so that their variables are left alone.
  void settle(Str names) { settled_ |= settings_of(names); }
  void settle_all_but(Str names) { settled_ = ~settings_of(names); }
  void settle_none() { settled_ = 0; }
  // The first option that has been given and is not among these; null if there is none.
  [[nodiscard]] const Option* first_besides(Str names) const {
    const std::uint64_t others = settings_ & ~settings_of(names);
    return others != 0 ? &options()[static_cast<std::size_t>(std::countr_zero(others))] : nullptr;
  }

  void refuse(const char* pattern, Args args = {}) {
    if (error_.empty()) error_.format(pattern, args);
  }

 private:
  void read_long(Str word) {
    const bool has_value = contains(word, '=');
    const Str name = take_until(word, '=');
    for (const Option& option : options()) {
      if (!name.empty() && name == option.name) return apply_flag(option, "--", name, has_value, word);
    }
    // An option and its value may have been given as one word.
    const Str shown = program_word(name);
    refuse(shown == name ? "unknown option --{}; podinit --help lists the options"
                         : "unknown option --{}...; an option and its value are two words, or joined by =",
           {shown});
  }

  void read_letters(Str letters) {
    while (!letters.empty()) {
      const Str letter = first(letters, 1);
      letters.remove_prefix(1);
      const Option* found = option_of_letter(letter[0]);
      if (found == nullptr) return refuse("unknown option -{}; podinit --help lists the options", {letter});
      if (found->takes_value()) return apply_flag(*found, "-", letter, !letters.empty(), letters);
      apply_flag(*found, "-", letter, false, "");
    }
  }

  void apply_flag(const Option& option, Str dashes, Str name, bool has_value, Str value) {
    if (!has_value && !option.takes_value()) {
      value = "true";
    } else if (!has_value) {
      if (*next_ == nullptr || Str(*next_) == "--") {
        return refuse("{}{} needs a value: {}", {dashes, name, option.value});
      }
      value = *next_++;
    }
    apply(option, dashes, name, value);
  }

  void apply(const Option& option, Str dashes, Str name, Str value) {
    settings_ |= setting_of(option);
    if (option.takes_targets() && dashes.empty()) return apply_targets(option, name, value);
    if (option.kind == Option::Kind::header) return apply_one(option, dashes, name, value);
    if (option.kind != Option::Kind::list) return apply_one(option, dashes, name, trim(value));
    do {
      apply_one(option, dashes, name, take_item(value));
    } while (!trim(value).empty());
  }

  void apply_one(const Option& option, Str dashes, Str name, Str value) {
    const Expected expected = option.apply(config_, value);
    if (expected == nullptr) return;
    FixedText<128> shown;
    if (option.kind == Option::Kind::header) {
      shown.format("{}...", {header_name(trim(value))});
    } else {
      const bool may_be_url =
          option.takes_targets() || option.kind == Option::Kind::target || value.find("://") != Str::npos;
      may_be_url ? void(add_shown(shown, value)) : shown.add(value);
    }
    refuse("{}{}: bad value '{}'; expected {}", {dashes, name, shown.view(), expected});
  }

  // A comma inside a secret leaves pieces that no longer look like one, so a bad item is known by its place.
  void apply_targets(const Option& option, Str name, Str value) {
    if (!contains(value, ',')) return apply_one(option, "", name, trim(value));
    TargetList list(value);
    for (std::size_t index = 0; !list.empty() && error_.empty(); ++index) {
      const TargetList::Item item = list.take();
      const Expected expected = option.apply(config_, item.text);
      if (expected != nullptr) {
        refuse("{}: target {} of its comma-separated list is bad; expected {}", {name, index + 1, expected});
      }
      if (expected == nullptr && item.may_be_secret) config_.unshown_targets.add(index);
    }
  }

  Config& config_;
  Text& error_;
  char** next_ = nullptr;
  std::uint64_t settings_ = 0;  // that have been given
  std::uint64_t settled_ = 0;
};

void check_exec(const Config& config, Reader& reader) {
  if (const Option* option = reader.first_besides(options_of_exec)) {
    const bool is_named = *option->name != '\0';
    reader.refuse("{}{} needs an init, and --exec leaves none; give one or the other",
                  {is_named ? "--" : "-", is_named ? Str(option->name) : Str(&option->letter, 1)});
  }
  if (config.command == nullptr) reader.refuse("--exec needs a command; give one after --");
}

// The engine's init is no part of the image, so a test leaves it out. The other variables are then for a podinit in the
// image.
void read_test_of_image(char* const* environment, Config& config, Reader& reader) {
  reader.settle_all_but(options_of_test);
  reader.read_variables(environment, false);
  config.as_no_init = config.tests_stop && !config.tests_with_podinit;
  if (!config.as_no_init) return reader.settle_none();
  config.signal_to = SignalTo::child;
  config.stops_on_outside = config.stops_on_outside || config.test_awaits_engine;
}

}  // namespace

void read_config(char** arguments, char* const* environment, Config& config, Text& error, bool (*is_beside_init)()) {
  Reader reader(config, error);
  if (*arguments != nullptr) {
    config.alias = alias_of(*arguments);
    config.signal_to = default_signal_to(config.alias);
    reader.read_flags(arguments + 1);
  }
  if (config.job == Job::install && config.command != nullptr) {
    reader.refuse("--install takes one path, and no command");
  }
  if (config.job == Job::probe &&
      (config.command != nullptr ||
       reader.first_besides("probe wait-timeout http-header http-status log-format quiet") != nullptr)) {
    reader.refuse("--probe takes no command, and no option but --wait-timeout, --http-*, --log-format, -q and -v");
  }
  if (config.job != Job::run) return;
  if (Str word = config.command != nullptr ? config.command[0] : ""; take_scheme(word)) {
    reader.refuse("the command is a URL; each target needs a --wait-for of its own");
  }
  if (config.pause && config.command != nullptr) reader.refuse("--pause runs no command; give one or the other");
  if (*arguments != nullptr && is_engines_init(*arguments)) read_test_of_image(environment, config, reader);
  if (config.command == nullptr && is_beside_init()) {
    reader.settle("hold hold-file hold-timeout control pause test-stop");
  }
  // In a script, the other variables are meant for the container's init.
  if (config.exec) reader.settle_all_but(options_of_exec);
  reader.read_variables(environment, false);
  if (config.exec) return check_exec(config, reader);
  reader.read_variables(environment, true);
  follow_job_control_of_alias(config);
  if (config.tests_stop) config.holds = 0;
  if (config.tests_stop) config.hold_file = "";
  // An image brings its command along, so the variable has to be able to replace it.
  config.pause_replaces_command = config.pause && config.command != nullptr;
  if (config.pause) config.command = nullptr;
  if (config.command == nullptr && config.tests_stop) reader.refuse("--test-stop needs a command to stop");
  if (config.command == nullptr && !config.pause && config.targets.empty()) {
    reader.refuse("no command to run; give one after --, or use --pause; podinit --help says more");
  }
}

Variable classify_variable(Str entry, Alias alias) {
  const Str name = take_until(entry, '=');
  if (option_of_variable(name) != nullptr || is_variable_of(alias, name)) return Variable::known;
  return name.starts_with(variable_prefix) && !is_service_variable(name) ? Variable::unknown : Variable::foreign;
}

void remove_own_variables(char** environment, Alias alias, Str prefix) {
  char** kept = environment;
  for (; *environment != nullptr; ++environment) {
    const bool is_own = classify_variable(*environment, alias) == Variable::known;
    if (!is_own || !Str(*environment).starts_with(prefix)) *kept++ = *environment;
  }
  *kept = nullptr;
}

}  // namespace podinit
