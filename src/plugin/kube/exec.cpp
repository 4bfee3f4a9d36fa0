#include "plugin/kube/exec.h"

#include <unistd.h>

namespace plugin {

bool is_forbidden(const Output& output) {
  return output.status != 0 && output.err.find("Forbidden") != std::string::npos &&
         output.err.find("command terminated with exit code") == std::string::npos;
}

void require_permission(const Output& output, const std::string& pod) {
  if (is_forbidden(output)) throw Failure("cannot enter pod " + pod + ": " + reason_of(output));
}

Words stream_flags(bool is_script) {
  if (isatty(STDIN_FILENO) != 1) return {"-i"};
  return is_script ? Words{} : Words{isatty(STDOUT_FILENO) == 1 ? "-it" : "-i"};
}

}  // namespace plugin
