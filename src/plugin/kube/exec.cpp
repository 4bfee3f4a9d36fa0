#include "plugin/kube/exec.h"

#include <unistd.h>

namespace plugin {

bool is_forbidden(const Output& output) {
  return output.status != 0 && output.err.find("Forbidden") != std::string::npos &&
         output.err.find("command terminated with exit code") == std::string::npos;
}

// In the words of runc, crun, gVisor or the script.
bool lacks_program(const Output& output) {
  const auto says = [&](const char* words) { return output.err.find(words) != std::string::npos; };
  return !output.was_cut && output.out.empty() &&
         (output.status == 126 || output.status == 127 || says("executable file") || says("error finding executable") ||
          says(": no such file or directory: unknown"));
}

void require_runtime(const Output& output, const std::string& pod) {
  const auto says = [&](const char* words) { return output.err.find(words) != std::string::npos; };
  const bool has_answered =
      says("command terminated with exit code") || says("OCI runtime exec failed") || lacks_program(output);
  if (output.status != 0 && !has_answered) throw Failure("cannot enter pod " + pod + ": " + reason_of(output));
}

void require_permission(const Output& output, const std::string& pod) {
  if (is_forbidden(output)) throw Failure("cannot enter pod " + pod + ": " + reason_of(output));
}

Words stream_flags(bool is_script) {
  if (isatty(STDIN_FILENO) != 1) return {"-i"};
  return is_script ? Words{} : Words{isatty(STDOUT_FILENO) == 1 ? "-it" : "-i"};
}

}  // namespace plugin
