#include "control/shell.h"

#include <sys/prctl.h>
#include <sys/stat.h>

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

Str folder_of(Str path) { return first(path, std::max<std::size_t>(path.rfind('/'), 1)); }

// So that `podinit ctl` works in the shell. An engine mounts its init under another name, and then only a link will do.
// /dev/shm can be written even where the root cannot, and a folder there counts only if it is this user's.
void add_folder_with_podinit(Text& folders, char** environment) {
  FixedText<256> self;
  if (find_program("podinit", environment, self)) return;
  add_own_path(self);
  if (base_name(self.view()) == "podinit") {
    if (skip(folders.view(), 1) != folder_of(self.view())) folders.format(":{}", {folder_of(self.view())});
    return;
  }
  const FixedText<48> folder("/dev/shm/podinit-{}", {::geteuid()});
  SYS(mkdir, folder.c_str(), 0700).ignore();
  struct stat made {};
  if (!SYS(lstat, folder.c_str(), &made) || !S_ISDIR(made.st_mode) || made.st_uid != ::geteuid()) return;
  SYS(symlink, self.c_str(), FixedText<64>("{}/podinit", {folder.view()}).c_str()).ignore();
  folders.format(":{}", {folder.view()});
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

  FixedText<512> folders;
  if (has_own) folders.format(":{}", {folder_of(own.view())});
  add_folder_with_podinit(folders, launch.environment);
  if (!folders.empty()) {
    launch.environment =
        environment_.set(launch.environment, {"PATH=", search_path(launch.environment), folders.view()})
            .value_or(+launch.environment);
  }
  return true;
}
// NOLINTEND(cppcoreguidelines-pro-type-const-cast)

void explain_missing_shell(Text& out) {
  const Place place;
  out.add("this image has no shell; put podinit-shell beside podinit, or ");
  if (place.engine != nullptr) {
    return out.format(
        "bring one along: {} run --rm -it --pid container:{} busybox (the files are then under /proc/1/root)",
        {place.engine, place.host.view()});
  }
  out.add("get one in a copy of the pod: kubectl podinit debug ");
  place.add_pod(out);
  out.format(" -c {}, or bring one along: kubectl debug -it ", {place.container_name()});
  place.add_pod(out);
  out.format(" --image=busybox{} --target={} (the files are then under /proc/1/root)",
             {debug_profile(), place.container_name()});
}

}  // namespace podinit
