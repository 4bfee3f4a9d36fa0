// What the commands share of `kubectl exec`.
#pragma once

#include "plugin/kube/kubectl.h"

namespace plugin {

// Whether `kubectl exec` was not allowed, whatever a command that did run has written; and a failure if so.
bool is_forbidden(const Output& output);
void require_permission(const Output& output, const std::string& pod);
// Whether the container has no such program.
bool lacks_program(const Output& output);
// Fails with kubectl's own error unless the container's runtime has answered. Only then does a failure tell of the
// image.
void require_runtime(const Output& output, const std::string& pod);
// Those of `kubectl exec` for a shell. A script leaves the terminal to the plugin, so that Ctrl-C ends it.
Words stream_flags(bool is_script);

}  // namespace plugin
