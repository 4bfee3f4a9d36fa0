// How DNS is to be asked, read from where glibc reads it, and the full names that a name may stand for.
#pragma once

#include "base/text.h"
#include "base/time.h"

namespace podinit {

struct ResolverSources {
  Str resolv_conf;
  Str res_options;
  std::optional<Str> localdomain;
  Str host_name;
};

// Its text lies in the sources.
struct ResolverSettings {
  std::array<Str, 8> servers;  // as written, so not all need be addresses; the unused ones are empty
  Str search;                  // domains, with blanks between them
  int ndots = 1;
  int attempts = 2;
  Micros timeout = 5 * second;  // for one name, with all its attempts
  bool use_tcp = false;
  bool no_aaaa = false;
};

ResolverSettings read_resolver_settings(const ResolverSources& sources);

// The names to ask for, in order. None ends in a dot or is too long for DNS.
class Candidates {
 public:
  static constexpr std::size_t longest = 253;

  Candidates(Str name, const ResolverSettings& settings);

  // Empty after the last. Each lasts until the next call, and has a NUL behind it.
  Str next();
  // If the last one came from the search list, the rest of that list is left out.
  void give_up_search();

 private:
  Str name_;
  Str domains_;
  bool bare_comes_first_;
  bool bare_is_due_ = true;
  FixedText<longest + 1> current_;
};

}  // namespace podinit
