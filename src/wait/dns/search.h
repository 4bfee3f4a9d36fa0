// A name's addresses from DNS: which servers are asked for which candidates, and for how long.
#pragma once

#include "wait/dns/query.h"

namespace podinit {

Lookup search_dns(Str name, const ResolverSettings& settings, Addresses& found);

}  // namespace podinit
