#include "config/target.h"

#include <algorithm>

#include "config/values.h"

namespace podinit {
namespace {

using Kind = Target::Kind;
using Tls = Target::Tls;

constexpr const char* any_target =
    "HOST:PORT, /PATH, exec:COMMAND, or a URL: tcp://, http://, https://, https+insecure://, postgres://, redis://, "
    "dns://, unix:/// or file:///";

constexpr const char* one_target = "one target; repeat --wait-for for each";

struct Scheme {
  const char* name;
  Kind kind;
  Tls tls = Tls::none;
  std::uint16_t port = 0;  // where the URL names none
};

constexpr std::array schemes{
    Scheme{"tcp", Kind::tcp},
    Scheme{"http", Kind::http, Tls::none, 80},
    Scheme{"https", Kind::http, Tls::verified, 443},
    Scheme{"https+insecure", Kind::http, Tls::unverified, 443},
    Scheme{"postgres", Kind::postgres, Tls::none, 5432},
    Scheme{"postgresql", Kind::postgres, Tls::none, 5432},
    Scheme{"redis", Kind::redis, Tls::none, 6379},
    Scheme{"dns", Kind::dns},
    Scheme{"unix", Kind::unix_socket},
    Scheme{"file", Kind::file},
};

// Takes "NAME://" off the front. A "://" further on, as in a password or a query, ends no scheme.
std::optional<Str> take_scheme(Str& text) {
  const Str name = first(text, text.find_first_of(":?#@="));
  Str rest = skip(text, name.size());
  if (!take_prefix(rest, "://")) return std::nullopt;
  text = rest;
  return name;
}

const Scheme* find_scheme(Str name) {
  // SQLAlchemy's URLs name a driver too: postgresql+asyncpg://
  if (equal_any_case(first(name, 8), "postgres")) name = first(name, name.find('+'));
  const auto* found = std::ranges::find_if(schemes, [&](const Scheme& one) { return equal_any_case(one.name, name); });
  return found != schemes.end() ? found : nullptr;
}

bool is_url(Kind kind) { return kind == Kind::http || kind == Kind::postgres || kind == Kind::redis; }

bool is_socket_folder(const Target& target) {
  return target.kind == Kind::postgres &&
         (target.host.starts_with('/') || equal_any_case(first(target.host, 3), "%2f"));
}

bool is_host(Str text) {
  const Str punctuation = contains(text, ':') ? ":.%-_" : ".-_";
  const auto fits = [&](char c) { return is_digit(c) || to_lower(c) != to_upper(c) || contains(punctuation, c); };
  return !text.empty() && text.size() <= 254 && std::ranges::all_of(text, fits);
}

const char* parse_port(Str text, Target& target) {
  target.port = static_cast<std::uint16_t>(parse_unsigned(text, 65535).value_or(0));
  return target.port == 0 ? "a port from 1 to 65535" : nullptr;
}

const char* parse_authority(Str text, Target& target) {
  target.authority = text;
  const bool bracketed = take_prefix(text, "[");
  if (bracketed && !contains(text, ']')) return any_target;
  target.host = bracketed ? take_until(text, ']') : first(text, text.find(':'));
  if (!bracketed) text.remove_prefix(target.host.size());
  if (contains(target.authority, '@')) return "a host with no user or password, which only http:// takes";
  if (contains(target.authority, ',')) {
    return is_url(target.kind) ? "a URL with one host" : one_target;
  }
  if (contains(skip(text, 1), ':')) return "HOST:PORT, with an IPv6 address in brackets: [::1]:80";
  if (bracketed != contains(target.host, ':')) return any_target;
  // As for libpq, the query has the last word.
  if (const Str host = target.parameter("host"); target.kind == Kind::postgres && !host.empty()) target.host = host;
  if (!is_host(target.host) && !is_socket_folder(target)) return any_target;
  if (target.kind == Kind::dns) return text.empty() ? nullptr : "dns://NAME, with no port";
  if (const Str port = target.parameter("port"); target.kind == Kind::postgres && !port.empty()) {
    return parse_port(port, target);
  }
  if (text.empty() && target.port != 0) return nullptr;
  return take_prefix(text, ":") ? parse_port(text, target) : any_target;
}

const char* parse_url(Str text, Target& target) {
  if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == 0x7f; })) {
    return "a URL with no blank or control character; write a blank as %20";
  }
  if (target.kind != Kind::http && text.find("://") != Str::npos && contains(text, ',')) return one_target;
  // A database's password is often left unescaped, so there the credentials may reach up to the query.
  const std::size_t reach = target.kind == Kind::http ? text.find_first_of("/?#") : text.find('?', text.find('/'));
  if (const std::size_t at = first(text, reach).rfind('@'); at != Str::npos) {
    target.credentials = first(text, at);
    text = skip(text, at + 1);
  }
  text = take_until(text, '#');
  const Str authority = first(text, text.find_first_of("/?"));
  target.path = skip(text, authority.size());
  return parse_authority(authority, target);
}

}  // namespace

void Target::add_host(Text& out) const {
  if (is_socket_folder(*this)) return add_percent_decoded(out, host);
  Str zone = host;
  out.add(take_until(zone, '%'));
  if (zone.size() > 2) take_prefix(zone, "25");  // a URL has %25 for the % before a zone
  if (!zone.empty()) out.format("%{}", {zone});
}

Str Target::parameter(Str name) const {
  Str query = path;
  for (take_until(query, '?'); !query.empty();) {
    Str pair = take_until(query, '&');
    if (take_until(pair, '=') == name) return pair;
  }
  return "";
}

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
  if (text.find("://") != Str::npos) {
    const Scheme* scheme = find_scheme(take_scheme(text).value_or(""));
    if (scheme == nullptr) return any_target;
    target = {.kind = scheme->kind, .tls = scheme->tls, .port = scheme->port, .path = text};
  }
  if (is_url(target.kind)) return parse_url(text, target);
  if (target.kind == Kind::unix_socket && text.size() > 107) return "a socket path of at most 107 bytes";
  if (target.kind == Kind::unix_socket || target.kind == Kind::file) {
    return text.starts_with('/') ? nullptr : any_target;
  }
  if (text.ends_with('/')) text.remove_suffix(1);
  return parse_authority(text, target);
}

void add_redacted(Text& out, Str target) {
  Target parsed;
  const bool good = parse_target(target, parsed) == nullptr;
  if (target.starts_with('/')) return out.add(target);
  if (take_prefix_any_case(target, "exec:")) return out.format("exec:{}", {program_word(target)});
  if (const auto scheme = take_scheme(target)) out.format("{}://", {*scheme});
  if (good && is_url(parsed.kind)) return out.format("{}{}", {parsed.authority, take_until(parsed.path, '?')});
  // In a broken URL, all that comes before an @ may be part of a password, and all after a ? of another.
  if (const std::size_t at = target.rfind('@'); at != Str::npos && !target.starts_with('/')) {
    if (at > target.find_first_of("?#")) return;
    target = skip(target, at + 1);
  }
  // So may the value of a keyword, as in libpq's "host=db password=secret".
  out.add(first(target, target.find_first_of(good ? "?#" : "?#=")));
}

Str take_target(Str& list) {
  Str target = take_item(list);
  Str url = target;
  const Scheme* scheme = find_scheme(take_scheme(url).value_or(""));
  for (Target unused; scheme != nullptr && is_url(scheme->kind) && !list.empty();) {
    Str rest = list;
    const Str next = take_item(rest);
    const bool is_own = next.find("://") != Str::npos || parse_target(next, unused) == nullptr;
    if (is_own || !(contains(target, '?') || contains(next, '@'))) break;
    target = {target.data(), static_cast<std::size_t>(next.data() + next.size() - target.data())};
    list = rest;
  }
  return target;
}

}  // namespace podinit
