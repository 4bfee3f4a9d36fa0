#include "why/commands.h"

#include "config/target.h"

namespace podinit {
namespace {

constexpr Str mask = "***";
constexpr int most_words = 12;

bool is_interpreter(Str name) {
  return is_one_of("python pypy node nodejs deno bun ruby perl php java sh bash dash ash zsh ksh",
                   first(name, name.find_first_of("0123456789")));
}

// The word after such a one, or after its = sign, is a secret.
bool announces_secret(Str word) {
  FixedText<64> lower;
  for (const char c : word) lower.add(to_lower(c));
  for (Str parts = "pass pw secret token key auth cred cookie header user data bearer"; !parts.empty();) {
    if (lower.view().find(take_word(parts)) != Str::npos) return true;
  }
  return false;
}

// A long run of letters between the separators.
bool looks_like_token(Str word, Str separators = "./:-") {
  constexpr std::size_t longest_name = 19;
  std::size_t run = 0;
  for (const char c : word) {
    run = contains(separators, c) ? 0 : run + 1;
    if (run > longest_name) return true;
  }
  return false;
}

// A name, a path, HOST:PORT or a variable. USER:PASSWORD is none of these.
bool is_plain(Str word) {
  Str port = word;
  const Str name = word.starts_with('[') ? skip(take_until(port, ']'), 1) : take_until(port, ':');
  if (word.starts_with('[')) take_prefix(port, ":");
  const bool is_variable = (word.starts_with('$') || word.starts_with("\"$")) && is_made_of(word, "$\"{}_:");
  const bool has_plain_name = is_made_of(name, word.starts_with('[') ? ":" : "._/-");
  return !looks_like_token(word) && (is_variable || (has_plain_name && (port.empty() || parse_unsigned(port, 65535))));
}

class Masker {
 public:
  explicit Masker(Text& out) : out_(out) {}

  // False if some of the word was hidden.
  bool add(Str word) {
    if (++count_ == 1) return out_.format("{v}", {base_name(program_word(word))}), !contains(word, '=');
    out_.add(' ');
    if (secrets_ahead_ > 0) {
      // The option before it may take no value, and then this one may be the option that takes the secret.
      secrets_ahead_ -= word.starts_with('-') ? 0 : 1;
      return hide();
    }
    if (is_one_of("! ] ]]", word)) return out_.add(word), true;
    if (word.find("://") != Str::npos) return add_url(word);
    if (word.starts_with("--")) return add_long_option(word);
    if (word.starts_with('-')) return add_short_options(word);
    secrets_ahead_ = is_one_of("auth password", word) ? 2 : 0;  // a user may come first
    return show_if_plain(word);
  }
  [[nodiscard]] bool is_full() const { return count_ >= most_words; }

 private:
  bool hide() { return out_.add(mask), false; }
  bool show_if_plain(Str word) { return is_plain(word) ? (out_.add(word), true) : hide(); }

  bool add_url(Str word) {
    FixedText<256> shown;
    if (!add_shown(shown, word) || looks_like_token(shown.view())) return hide();
    const std::size_t path = shown.view().find('/', shown.view().find("://") + 3);
    if (looks_like_token(skip(shown.view(), path), "/")) {
      return out_.format("{v}/", {first(shown.view(), path)}), hide();
    }
    out_.format("{v}", {shown.view()});
    return shown.view() == word;
  }

  bool add_long_option(Str word) {
    const bool has_value = contains(word, '=');
    const Str name = take_until(word, '=');
    if (!show_if_plain(name)) return false;
    secrets_ahead_ = !has_value && announces_secret(name) ? 1 : 0;
    if (!has_value) return true;
    out_.add('=');
    return announces_secret(name) ? hide() : show_if_plain(word);
  }

  // These letters take a password, a user with one, a header, a cookie or a body in mysql, redis-cli, curl and others.
  // -password is one option for Go and Java.
  bool add_short_options(Str word) {
    constexpr std::size_t most_letters = 4;
    const std::size_t secret = word.find_first_of("pPauUHbdw");
    const Str letters = first(word, secret != Str::npos ? secret + 1 : word.size());
    secrets_ahead_ = secret == word.size() - 1 || announces_secret(word) ? 1 : 0;
    if (letters.size() > most_letters + 1 || !is_made_of(letters, "-")) return hide();
    out_.add(letters);
    return letters == word || hide();
  }

  Text& out_;
  int count_ = 0;
  int secrets_ahead_ = 0;
};

}  // namespace

void add_label(Text& out, Str name, Str arguments) {
  out.format("{v}", {name});
  if (!is_interpreter(name)) return;
  take_until(arguments, '\0');
  for (Str option; !arguments.empty();) {
    const Str word = take_until(arguments, '\0');
    if (word.starts_with('-') && !is_one_of("-c -e -r -p", word) && !announces_secret(word)) {
      option = word;
      continue;
    }
    const Str script = base_name(word);
    const bool is_script = contains(script, '.') &&
                           is_one_of("py js mjs cjs ts rb pl php jar java sh", skip(script, script.rfind('.') + 1));
    if ((is_script || option == "-m") && is_made_of(word, "./_-@")) out.format(" {}", {first(script, 40)});
    return;
  }
}

void add_masked_command(Text& out, Str arguments) {
  Masker masker(out);
  while (!arguments.empty() && !masker.is_full()) masker.add(take_until(arguments, '\0'));
  if (!arguments.empty()) out.add(" ...");
}

void add_masked_script(Text& out, Str text) {
  Masker masker(out);
  for (bool is_whole = true; is_whole && !text.empty() && !masker.is_full();) is_whole = masker.add(take_word(text));
  if (!text.empty()) out.add(" ...");
}

Str loop_condition(Str arguments) {
  Str word;
  do {
    word = take_until(arguments, '\0');
  } while (!arguments.empty() && !(word.starts_with('-') && word.ends_with('c')));
  Str condition;
  int loops = 0;
  bool is_inside = false;
  for (Str script = take_until(arguments, '\0'); !script.empty();) {
    Str command = first(script, script.find_first_of(";\n"));
    script = skip(script, command.size() + 1);
    const bool sleeps = command.find("sleep") != Str::npos;
    const Str keyword = take_word(command);
    const bool begins = is_one_of("until while for", keyword);
    is_inside = (is_inside || begins) && keyword != "done";
    if (sleeps && !is_inside) return "";
    if (!begins) continue;
    ++loops;
    take_prefix(command, "! ");
    if (keyword != "for" && !is_one_of(": true false", trim(command))) condition = command;
  }
  condition = first(condition, condition.find_first_of("|&<>"));
  if (condition.ends_with(" 2")) condition.remove_suffix(2);
  return loops == 1 ? trim(condition) : "";
}

}  // namespace podinit
