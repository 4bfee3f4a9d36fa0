// The one place where a URL is split, by RFC 3986. The parts point into its text, and stay percent-encoded.
#pragma once

#include <optional>

#include "base/strings.h"

namespace podinit {

// What ends the authority and the path.
enum class Syntax : std::uint8_t {
  web,         // ? and #
  database,    // the same, but as for libpq a password may hold a #
  properties,  // ? and ;, as for SQL Server
};

struct Url {
  Str userinfo;
  Str authority;  // HOST[:PORT], or several with commas between
  Str path;
  Str query;  // with the character that begins it
  // Had a delimiter in a password or query been escaped, the authority would be another part of the text.
  bool is_ambiguous = false;

  // Calls visit(name, value) for each parameter of the query, in order.
  template <class Visit>
  void for_each_parameter(Visit visit) const {
    for (Str rest = skip(query, 1); !rest.empty();) {
      Str value = take_until(rest, query.front() == ';' ? ';' : '&');
      const Str name = take_until(value, '=');
      visit(trim(name), value);
    }
  }
  // The last value in the query for one of these names; empty if there is none.
  [[nodiscard]] Str parameter(Str names) const;
};

// Takes "NAME://" or "jdbc:NAME://" off the front, and returns NAME.
std::optional<Str> take_scheme(Str& text);

// `text` follows the scheme. Drivers take a password with delimiters left unescaped. So except for `web`, where the RFC
// finds no hosts and ports before the path, the userinfo reaches up to a later @.
Url split_url(Str text, Syntax syntax);

struct HostAndPort {
  Str host;  // with no brackets
  Str port;  // digits, or empty
};

// Nothing if `text` is neither HOST[:PORT] nor [IPV6][:PORT].
std::optional<HostAndPort> split_host(Str text);

}  // namespace podinit
