// Where this container runs, as far as it can be told from inside: for lines that work as they are printed.
#pragma once

#include "base/text.h"

namespace podinit {

struct Place {
  FixedText<256> host;       // the pod's name, or the container's id
  FixedText<64> name_space;  // these two are empty outside Kubernetes, and where they cannot be learnt
  FixedText<64> container;
  const char* engine = "docker";  // null in a pod

  Place();

  // "POD -n NAMESPACE"
  void add_pod(Text& out) const;
  [[nodiscard]] Str container_name() const { return container.empty() ? "CONTAINER" : container.view(); }
};

}  // namespace podinit
