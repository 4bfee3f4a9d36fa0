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

Program classify_shell(const ProcStat& process, Str arguments) {
  bool has_command = false;
  bool reads_stdin = false;
  bool has_operand = false;
  while (!arguments.empty()) {
    const Str word = take_argument(arguments);
    const bool ends_options = word == "--" || word == "-";
    has_operand = ends_options ? !arguments.empty() : !word.starts_with('-') && !word.starts_with('+');
    if (ends_options || has_operand) break;
    const Str letters = word.starts_with("--") ? "" : word;
    if (contains(option_letters(word), 'i') || word == "--interactive") return Program::interactive_shell;
    has_command = has_command || contains(letters, 'c');
    reads_stdin = reads_stdin || contains(letters, 's');
    if (contains(letters, 'o') || contains(letters, 'O') || is_one_of("--rcfile --init-file", word)) {
      take_argument(arguments);
    }
  }
  // `curl | sh` reads stdin too, but only a shell with a prompt shields itself from these signals.
  const bool shielded = has_signal(process.ignored, SIGTERM) || has_signal(process.ignored | process.caught, SIGTTOU);
  const bool prompts = !has_command && (reads_stdin || !has_operand) && process.has_terminal && shielded;
  return prompts ? Program::interactive_shell : Program::script;
}

bool follows(Str arguments) {
  while (!arguments.empty()) {
    const Str word = take_argument(arguments);
    if (word.starts_with("--follow") || option_letters(word).find_first_of("fF") != Str::npos) return true;
  }
  return false;
}

}  // namespace

bool may_be_shell(Str name) { return is_shell(name) || is_multiplexer(name); }

bool may_be_special(Str name) { return may_be_shell(name) || is_one_of("sleep tail cat watch inotifywait", name); }

Program classify(const ProcStat& process, Str arguments, bool copies_data) {
  if (arguments.empty()) return Program::unknown;
  Str name = base_name(take_argument(arguments));
  take_prefix(name, "-");  // a login shell
  if (name == "coreutils") take_argument(arguments);
  if (is_multiplexer(name)) name = base_name(take_argument(arguments));
  if (is_shell(name)) return classify_shell(process, arguments);
  if (name == "sleep" && parse_duration(take_argument(arguments)).value_or(never) <= 2 * second && arguments.empty()) {
    return Program::short_sleep;
  }
  const bool idles = (name == "tail" && follows(arguments)) || is_one_of("sleep watch inotifywait", name) ||
                     (name == "cat" && !copies_data && arguments.empty());
  return idles ? Program::idler : Program::other;
}

}  // namespace podinit
