#include "control/shell.h"

#include <sys/utsname.h>

#include "launch/path_search.h"
#include "os/sys.h"

namespace podinit {

// NOLINTBEGIN(cppcoreguidelines-pro-type-const-cast): execve changes none of its strings
char** ShellArguments::find(char** environment) {
  for (Str names = "bash sh /bin/sh /busybox/sh busybox /bin/busybox /busybox"; !names.empty();) {
    const Str name = take_word(names);
    PathSearch search(name, environment);
    while (const char* path = search.next()) {
      path_.cut_to(0);
      path_.add(path);
      if (!SYS(access, path_.c_str(), X_OK)) continue;
      slots_ = {nullptr, path_.data(), base_name(name) == "busybox" ? const_cast<char*>("sh") : nullptr};
      return &slots_[1];
    }
  }
  return nullptr;
}
// NOLINTEND(cppcoreguidelines-pro-type-const-cast)

// Kubernetes sets it to the pod's name, and Docker to the container's id.
void add_host_name(Text& out) {
  utsname system{};
  out.add(SYS(uname, &system) ? system.nodename : "NAME");
}

void explain_missing_shell(Text& out) {
  out.add("this image has no shell; bring one along: kubectl debug -it ");
  add_host_name(out);
  out.add(" --image=busybox --profile=general --target=CONTAINER (the files are then under /proc/1/root)");
}

}  // namespace podinit
