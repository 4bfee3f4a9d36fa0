// The annotations of the pods that debug makes. An annotation can ask for an address, a sidecar or a route, so only
// those that are known to be harmless are kept.
#pragma once

#include "plugin/debug/fields.h"

namespace plugin {

Json annotations_of(const Plan& plan, Purpose purpose);

}  // namespace plugin
