// Reads a running container's /proc by `kubectl exec`, with the image's own sh, cat and ls. It writes nothing there.
#pragma once

#include <functional>

#include "plugin/kube/kubectl.h"
#include "plugin/kube/proc_text.h"

namespace plugin {

struct Forbidden : Failure {
  using Failure::Failure;
};

enum class Depth : std::uint8_t {
  streams,  // of the descriptors, only stdin, stdout and stderr
  sockets,  // all descriptors, and the tables of sockets and locks
  watch,    // the same, after a watch of under 3 s
};

// A container that can run programs, and sees the processes that are wanted.
struct Entrance {
  const Kubectl& kubectl;
  const Json& pod;
  std::string container;
  std::vector<Words> shells;  // to be tried in turn
  std::string kin;            // only the processes in the cgroup of this folder of /proc; empty for all

  // Throws Forbidden if the container may not be entered.
  [[nodiscard]] Output exec(const Words& command) const;
};

Entrance entrance_of(const Kubectl& kubectl, const Json& pod, const Json& container);

// Empty, with the reason, if the container cannot be read.
ProcText read_proc(const Entrance& entrance, Depth depth);

// For an image with no shell. cat cannot list a folder, so this goes down from PID 1, one generation a call, below
// the processes that `goes_below` accepts. It shows no descriptors.
ProcText read_proc_by_cat(const Entrance& entrance,
                          const std::function<bool(const podinit::ProcessFiles&)>& goes_below);

}  // namespace plugin
