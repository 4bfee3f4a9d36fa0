// --user, resolved as `docker run --user` does: in the image's own /etc/passwd and /etc/group, if it has them.
#pragma once

#include "base/text.h"
#include "core/confinement.h"

namespace podinit {

// `groups` provides the room for those. Adds the home folder to `home`, or else what is wrong to `error`.
Account resolve_account(Str user_and_group, std::span<Id> groups, Text& home, Text& error);

}  // namespace podinit
