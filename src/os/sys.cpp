#include "os/sys.h"

namespace podinit::sys {

Result<> outcome(const char* operation, long returned) {
  if (returned < 0) return Error{operation, errno != 0 ? errno : EIO};
  return static_cast<int>(returned);
}

}  // namespace podinit::sys
