// In place of os/no_faults.cpp: makes the FAULT_AT-th call through the seam fail, counting podinit's children too.
// With FAULT_STAYS, that operation fails from then on. Its name goes to the file "fault".
#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "os/sys.h"

namespace {

struct Shared {
  std::atomic<long> calls;
  std::atomic<const char*> broken;
};

long setting(const char* name) {
  return std::getenv(name) != nullptr ? std::strtol(std::getenv(name), nullptr, 10) : 0;
}

}  // namespace

int podinit::sys::injected_fault(const char* operation) {
  static auto* const shared =
      static_cast<Shared*>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  static const long at = setting("FAULT_AT");
  static const bool stays = setting("FAULT_STAYS") != 0;
  static const int record = open("fault", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  const char* broken = shared->broken;
  if (++shared->calls == at) {
    shared->broken = operation;
    return write(record, operation, std::strlen(operation)) > 0 ? ENOMEM : EIO;
  }
  return stays && broken != nullptr && std::strcmp(broken, operation) == 0 ? ENOMEM : 0;
}
