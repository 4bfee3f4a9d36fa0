// Tells shells and idlers from other programs, by their command lines.
#include "config/values.h"
#include "proc/process.h"

namespace podinit {
namespace {

bool is_shell(Str name) { return is_one_of("sh bash dash ash zsh ksh ksh93 mksh hush yash csh tcsh fish rbash", name); }

bool is_multiplexer(Str name) { return is_one_of("busybox toybox coreutils podinit-shell", name); }

Str take_argument(Str& arguments) { return take_until(arguments, '\0'); }

// The letters of a word such as -ec; none for a long option or an operand.
Str option_letters(Str word) { return word.starts_with('-') && !word.starts_with("--") ? word : ""; }

// Whether it takes its commands from stdin: it has neither -c nor a script.
bool reads_stdin(Str arguments) {
  bool is_told_to = false;
  while (!arguments.empty()) {
    const Str word = take_argument(arguments);
    if (word == "--" || word == "-") return is_told_to || arguments.empty();
    if (!word.starts_with('-') && !word.starts_with('+')) return is_told_to;
    const Str letters = word.starts_with("--") ? "" : word;
    if (contains(letters, 'c') || word.starts_with("--command")) return false;
    is_told_to = is_told_to || contains(letters, 's');
    if (contains(letters, 'o') || contains(letters, 'O') || is_one_of("--rcfile --init-file", word)) {
      take_argument(arguments);
    }
  }
  return true;
}

// A subshell has its shell's arguments, but only the shell with the prompt shields itself from these signals.
bool prompts(const Facts& shell, Str arguments) {
  const bool shielded = has_signal(shell.ignored, SIGTERM) || has_signal(shell.ignored | shell.caught, SIGTTOU);
  return shielded && !shell.forked && shell.has_terminal && shell.input == 0 && reads_stdin(arguments);
}

bool has_option(Str arguments, Str letters, Str long_name) {
  while (!arguments.empty()) {
    const Str word = take_argument(arguments);
    if (word.starts_with(long_name) || option_letters(word).find_first_of(letters) != Str::npos) return true;
  }
  return false;
}

// 0 if podinit cannot read it.
Micros length_of_sleep(Str arguments) {
  Micros length = 0;
  while (!arguments.empty()) {
    const Str word = take_argument(arguments);
    // A number that is too large for a duration is for ever too.
    const bool is_endless = is_one_of("inf infinity", word) || (!word.empty() && is_digit(word.front()) &&
                                                                word.find_first_not_of("0123456789smhd") == Str::npos);
    length = after(length, parse_duration(word).value_or(is_endless ? never : 0));
  }
  return length;
}

bool never_ends(Str name, Str arguments, bool copies_data) {
  if (name == "tail") return has_option(arguments, "fF", "--follow") && !has_option(arguments, "", "--pid");
  if (name == "inotifywait") return !has_option(arguments, "t", "--timeout");
  return name == "watch" || (name == "cat" && !copies_data && arguments.empty());
}

}  // namespace

bool may_be_shell(Str name) { return is_shell(name) || is_multiplexer(name); }

bool may_be_special(Str name) { return may_be_shell(name) || is_one_of("sleep tail cat watch inotifywait", name); }

void classify(Facts& process, Str arguments, bool copies_data) {
  process.program = arguments.empty() ? Program::unknown : Program::other;
  Str name = base_name(take_argument(arguments));
  take_prefix(name, "-");  // a login shell
  if (name == "coreutils") take_argument(arguments);
  if (is_multiplexer(name)) name = base_name(take_argument(arguments));
  if (is_shell(name)) {
    process.program = prompts(process, arguments) ? Program::interactive_shell : Program::script;
  } else if (name == "sleep") {
    process.program = Program::sleep;
    process.idles_for = length_of_sleep(arguments);
  } else if (never_ends(name, arguments, copies_data)) {
    process.program = Program::idler;
    process.idles_for = never;
  }
}

}  // namespace podinit
