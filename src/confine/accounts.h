// --user, resolved as `docker run --user` does: in the text of the image's own /etc/passwd and /etc/group.
// Not by libc: getpwnam asks a name service over a socket, and musl reads a blank or overlong id as 0, which is root.
#pragma once

#include "base/text.h"
#include "confine/plan.h"

namespace podinit {

struct AccountFiles {
  Str passwd;
  Str group;
};

// `groups` provides the room for those. Sets `home`, or else says in `error` what is wrong.
Account resolve_account(Str user_and_group, AccountFiles files, std::span<Id> groups, Str& home, Text& error);

}  // namespace podinit
