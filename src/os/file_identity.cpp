#include "os/file_identity.h"

#include <sys/fsuid.h>
#include <sys/prctl.h>

#include "os/sys.h"

namespace podinit {

FileIdentity::FileIdentity(std::uint64_t user, std::uint64_t group) {
  if (::geteuid() != 0) return;
  dumpable_ = SYS(prctl, PR_GET_DUMPABLE, 0, 0, 0, 0).value_or(0);
  SYS(prctl, PR_GET_PDEATHSIG, &parent_death_signal_, 0, 0, 0).ignore();
  become(static_cast<unsigned>(user), static_cast<unsigned>(group));
}

FileIdentity::~FileIdentity() {
  if (::geteuid() == 0) become(0, ::getegid());
}

// The first two calls report no failure. Each clears the parent-death signal, and closes /proc/1/fd to the programs
// that log through it.
void FileIdentity::become(unsigned user, unsigned group) const {
  ::setfsgid(group);
  ::setfsuid(user);
  if (dumpable_ == 1) SYS(prctl, PR_SET_DUMPABLE, 1, 0, 0, 0).ignore();
  if (parent_death_signal_ != 0) SYS(prctl, PR_SET_PDEATHSIG, parent_death_signal_, 0, 0, 0).ignore();
}

}  // namespace podinit
