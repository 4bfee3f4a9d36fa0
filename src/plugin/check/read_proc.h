// Reads a running container's processes by `kubectl exec`. It writes nothing there, and forks nothing.
#pragma once

#include "plugin/check/snapshot.h"
#include "plugin/kube/kubectl.h"

namespace plugin {

struct Forbidden : Failure {
  using Failure::Failure;
};

// With no processes, and the reason, if the container cannot be read. Throws Forbidden if it may not be entered.
Snapshot read_proc(const Kubectl& kubectl, const Json& pod, const Json& container);

}  // namespace plugin
