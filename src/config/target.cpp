#include "config/target.h"

#include <algorithm>

#include "config/values.h"

namespace podinit {
namespace {

using Kind = Target::Kind;

constexpr const char* any_target =
    "HOST:PORT, tcp://HOST:PORT, http://HOST[:PORT]/PATH, dns://NAME, unix:///PATH, file:///PATH, /PATH or "
    "exec:COMMAND";

bool made_of(Str text, Str punctuation) {
  const auto fits = [&](char c) { return is_digit(c) || to_lower(c) != to_upper(c) || contains(punctuation, c); };
  return !text.empty() && text.size() <= 254 && std::ranges::all_of(text, fits);
}

const char* parse_authority(Str text, Target& target) {
  target.authority = text;
  const bool bracketed = take_prefix(text, "[");
  if (bracketed && !contains(text, ']')) return any_target;
  target.host = bracketed ? take_until(text, ']') : first(text, text.find(':'));
  if (!bracketed) text.remove_prefix(target.host.size());
  if (contains(target.authority, '@')) return "a host with no user or password, which only http:// takes";
  if (contains(target.authority, ',')) return "one target; repeat --wait-for for each";
  if (contains(skip(text, 1), ':')) return "HOST:PORT, with an IPv6 address in brackets: [::1]:80";
  if (!made_of(target.host, bracketed ? ":.%-_" : ".-_") || bracketed != contains(target.host, ':')) return any_target;
  if (target.kind == Kind::dns) return text.empty() ? nullptr : "dns://NAME, with no port";
  if (target.kind == Kind::http && text.empty()) text = ":80";
  if (!take_prefix(text, ":")) return any_target;
  target.port = text;
  return parse_unsigned(text, 65535).value_or(0) == 0 ? "a port from 1 to 65535" : nullptr;
}

const char* parse_url(Str text, Target& target) {
  if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == 0x7f; })) {
    return "a URL with no blank or control character; write a blank as %20";
  }
  text = take_until(text, '#');
  Str authority = first(text, text.find_first_of("/?"));
  target.path = skip(text, authority.size());
  if (const std::size_t at = authority.rfind('@'); at != Str::npos) {
    target.credentials = first(authority, at);
    authority = skip(authority, at + 1);
  }
  return parse_authority(authority, target);
}

}  // namespace

const char* parse_target(Str text, Target& target) {
  target = {.path = text};
  if (text.size() > longest_target) return "a target of at most 2048 bytes";
  if (take_prefix_any_case(target.path, "exec:")) {
    target.kind = Kind::exec;
    if (Str line = target.path; contains(take_word(line), '=')) {
      return "exec:COMMAND; for a variable, write exec:env NAME=VALUE COMMAND";
    }
    FixedText<2> unused;
    return split_words(target.path, unused) > 0 ? nullptr : "exec:COMMAND, with every quote closed";
  }
  if (text.starts_with('/')) {
    target.kind = Kind::file;
    return nullptr;
  }
  if (const std::size_t end = text.find("://"); end != Str::npos) {
    const int scheme = index_in("tcp http dns unix file", first(text, end));
    if (equal_any_case(first(text, end), "https")) {
      return "tcp://HOST:443, or exec: with a client such as curl: podinit has no TLS";
    }
    if (scheme < 0) return any_target;
    target.kind = static_cast<Kind>(scheme);
    target.path = text = skip(text, end + 3);
  }
  if (target.kind == Kind::http) return parse_url(text, target);
  if (target.kind == Kind::unix_socket && text.size() > 107) return "a socket path of at most 107 bytes";
  if (target.kind == Kind::unix_socket || target.kind == Kind::file) {
    return text.starts_with('/') ? nullptr : any_target;
  }
  if (text.ends_with('/')) text.remove_suffix(1);
  return parse_authority(text, target);
}

void add_redacted(Text& out, Str target) {
  if (target.starts_with('/')) return out.add(target);
  if (take_prefix_any_case(target, "exec:")) return out.format("exec:{}", {program_word(target)});
  if (const std::size_t end = target.find("://"); end != Str::npos) {
    out.add(first(target, end + 3));
    target = skip(target, end + 3);
  }
  const std::size_t at = target.rfind('@');
  const std::size_t query = target.find_first_of("?#");
  const std::size_t path = target.find('/');
  // An @ after the authority is in the path or the query, unless the URL is broken and that is part of a password.
  Target unused;
  const bool sound = parse_authority(first(target, std::min(query, path)), unused = {.kind = Kind::http}) == nullptr;
  if (at != Str::npos && !sound && !target.starts_with('/')) {
    if (at > query) return;
    target = skip(target, at + 1);
  }
  out.add(first(target, target.find_first_of("?#")));
}

Str take_target(Str& list) {
  Str target = take_item(list);
  for (Target unused; equal_any_case(first(target, 4), "http") && !list.empty();) {
    Str rest = list;
    const Str next = take_item(rest);
    const bool is_own = next.find("://") != Str::npos || parse_target(next, unused) == nullptr;
    if (is_own || !(contains(target, '?') || contains(next, '@'))) break;
    target = {target.data(), static_cast<std::size_t>(next.data() + next.size() - target.data())};
    list = rest;
  }
  return target;
}

int split_words(Str line, Text& out) {
  int count = 0;
  char quote = 0;
  for (line = trim(line); !line.empty(); line = trim(line), ++count) {
    for (; !line.empty() && (quote != 0 || !is_blank(line.front())); line.remove_prefix(1)) {
      const char c = line.front();
      if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      } else {
        out.add(c);
      }
    }
    out.add('\0');
  }
  return quote == 0 ? count : -1;
}

}  // namespace podinit
