// A host's addresses: as it is written, from /etc/hosts, or from DNS. It finds the names that glibc finds there, which
// musl's getaddrinfo does not. For a probe's child alone, since it waits.
#pragma once

#include "wait/dns/query.h"

namespace podinit {

Lookup look_up(Str host, Addresses& found);

}  // namespace podinit
