#include "control/shell.h"

#include <sys/prctl.h>

#include <algorithm>

#include "base/vector.h"
#include "control/place.h"
#include "launch/path_search.h"
#include "os/self.h"
#include "os/sys.h"

namespace podinit {

namespace {

bool find_program(Str name, char** environment, Text& path) {
  PathSearch search(name, environment);
  while (const char* candidate = search.next()) {
    if (!SYS(access, candidate, X_OK)) continue;
    path.add(candidate);
    return true;
  }
  return false;
}

// `general` lets the debugger read another user's files. A restricted namespace refuses it, and admits only pods like
// this.
const char* debug_profile() {
  const bool may_be_restricted = ::geteuid() != 0 && SYS(prctl, PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0).value_or(0) == 1 &&
                                 SYS(prctl, PR_GET_SECCOMP, 0, 0, 0, 0).value_or(0) != 0;
  return may_be_restricted ? " --profile=restricted" : " --profile=general";
}

}  // namespace

void DebugShell::use_applet_if_missing(Launch& launch) {
  FixedText<256> found;
  const Str name = launch.arguments[0];
  if (contains(name, '/') || find_program(name, launch.environment, found) || !find_podinit_shell(path_)) return;
  *--launch.arguments = path_.data();
}

bool DebugShell::find_in_image(char** environment) {
  for (Str names = "bash sh /bin/sh /busybox/sh busybox /bin/busybox /busybox"; !names.empty();) {
    if (find_program(take_word(names), environment, path_)) return true;
  }
  return false;
}

// NOLINTBEGIN(cppcoreguidelines-pro-type-const-cast): execve changes none of its strings
bool DebugShell::prepare(Launch& launch, char* script) {
  FixedText<256> own;
  const bool has_own = find_podinit_shell(own);
  if (!find_in_image(launch.environment)) path_.add(own.view());
  if (path_.empty()) return false;
  Vector<char*> words{std::span(slots_).subspan(1)};  // the first is the spare slot that a Launch needs
  words.push(path_.data());
  const Str name = base_name(path_.view());
  if (name == "busybox" || name == "podinit-shell") words.push(const_cast<char*>("sh"));
  if (script != nullptr) words.push(const_cast<char*>("-c"));
  words.push(script);
  launch.arguments = words.begin();

  const Str folder = first(own.view(), std::max<std::size_t>(own.view().rfind('/'), 1));
  if (has_own) {
    launch.environment = environment_.set(launch.environment, {"PATH=", search_path(launch.environment), ":", folder})
                             .value_or(+launch.environment);
  }
  return true;
}
// NOLINTEND(cppcoreguidelines-pro-type-const-cast)

void explain_missing_shell(Text& out) {
  const Place place;
  out.add(
      "this image has no shell; put podinit-shell beside podinit, or get one in a copy of the pod: kubectl podinit "
      "debug ");
  place.add_pod(out);
  out.format(" -c {}, or bring one along: kubectl debug -it ", {place.container_name()});
  place.add_pod(out);
  out.format(" --image=busybox{} --target={} (the files are then under /proc/1/root)",
             {place.engine == nullptr ? debug_profile() : "", place.container_name()});
}

}  // namespace podinit
