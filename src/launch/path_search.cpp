#include "launch/path_search.h"

#include "os/environment.h"

namespace podinit {

Str search_path(char** environment) {
  return variable(environment, "PATH").value_or("/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
}

PathSearch::PathSearch(Str program, char** environment)
    : program_(program), folders_(contains(program, '/') ? "" : search_path(environment)), more_(!program.empty()) {}

const char* PathSearch::next() {
  while (more_) {
    more_ = contains(folders_, ':');
    const Str folder = take_until(folders_, ':');
    candidate_.cut_to(0);
    candidate_.format("{}{}{}", {folder, folder.empty() ? "" : "/", program_});
    if (!candidate_.overflowed()) return candidate_.c_str();
  }
  return nullptr;
}

}  // namespace podinit
