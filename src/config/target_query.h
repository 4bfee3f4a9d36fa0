// What a database URL says beyond its authority: the drivers let a query name another place, or ask for TLS.
#pragma once

#include "config/target.h"

namespace podinit {

// After the authority has been read. Null if the target now leads where the app's driver would go. Otherwise, what is
// accepted: podinit must not wait in the wrong place.
const char* follow_query(const Scheme& scheme, Target& target);

// For a PostgreSQL URL that names no host: follows PGHOST and PGPORT, as libpq does.
void follow_libpq_variables(Target& target, Str hosts, Str ports);

}  // namespace podinit
