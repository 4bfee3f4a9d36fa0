#include "os/self.h"

#include <sys/auxv.h>

#include "os/file.h"
#include "os/sys.h"

namespace podinit {
namespace {

Str started_by() {
  const auto* path = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  return path != nullptr ? path : "";
}

}  // namespace

void add_own_path(Text& out) {
  std::array<char, 256> link;
  const Str path = started_by();
  const bool is_lasting = path.starts_with('/') && !path.starts_with("/proc/") && !path.starts_with("/dev/fd/");
  out.add(is_lasting ? path : read_link("/proc/self/exe", link).value_or("podinit"));
}

bool find_podinit_shell(Text& out) {
  std::array<char, 256> link;
  for (const Str path : {started_by(), read_link("/proc/self/exe", link).value_or("")}) {
    out.format("{}podinit-shell", {first(path, path.size() - base_name(path).size())});
    if (path.starts_with('/') && SYS(access, out.c_str(), X_OK)) return true;
    out.cut_to(0);
  }
  return false;
}

}  // namespace podinit
