#include "config/url.h"

#include <algorithm>

namespace podinit {
namespace {

// libpq takes the host from the query where there is only a port.
bool is_host_list(Str list, bool has_query) {
  if (list.starts_with(':') && !has_query) return false;
  while (!list.empty()) {
    if (!split_host(take_until(list, ','))) return false;
  }
  return true;
}

// As in "db:6379,password=p", of which an @ in the value has made a userinfo.
bool may_hold_settings(Str userinfo) {
  return contains(userinfo, '?') || contains(skip(userinfo, userinfo.find_first_of(",;&")), '=');
}

}  // namespace

Str Url::parameter(Str names) const {
  Str last = "";
  for_each_parameter([&](Str name, Str value) { last = is_one_of(names, name) ? value : last; });
  return last;
}

std::optional<Str> take_scheme(Str& text) {
  Str rest = text;
  take_prefix_any_case(rest, "jdbc:");
  const Str name = take_until(rest, ':');
  if (!is_made_of(name, "+-._") || !take_prefix(rest, "//")) return std::nullopt;
  text = rest;
  return name;
}

Url split_url(Str text, Syntax syntax) {
  const Str ends = word_at("/?# /? /?;", static_cast<int>(syntax));
  Url url;
  Str rest = text;
  for (;;) {
    url.authority = first(rest, rest.find_first_of(ends));
    std::size_t at = url.authority.rfind('@');
    const bool may_go_on = at == Str::npos && syntax != Syntax::web;
    if (may_go_on && !is_host_list(url.authority, rest.find('?') < rest.find('@'))) at = rest.find('@');
    if (at == Str::npos) break;
    rest = skip(rest, at + 1);
    url.userinfo = first(text, text.size() - rest.size() - 1);
  }
  url.is_ambiguous = contains(rest, '@') || may_hold_settings(url.userinfo);
  if (syntax != Syntax::properties) rest = take_until(rest, '#');
  url.authority = first(rest, url.authority.size());
  rest = skip(rest, url.authority.size());
  url.path = first(rest, rest.find_first_of(skip(ends, 1)));
  url.query = skip(rest, url.path.size());
  return url;
}

std::optional<HostAndPort> split_host(Str text) {
  const bool bracketed = text.starts_with('[') && contains(text, ']');
  const Str host = bracketed ? skip(take_until(text, ']'), 1) : first(text, text.find(':'));
  if (!bracketed) text.remove_prefix(host.size());
  const bool has_port = take_prefix(text, ":");
  const bool is_whole = has_port ? std::ranges::all_of(text, is_digit) : text.empty();
  if (!is_whole || bracketed != contains(host, ':')) return std::nullopt;
  return HostAndPort{host, text};
}

}  // namespace podinit
