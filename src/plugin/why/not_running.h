// Why a container is not running, from its pod's status and events.
#pragma once

#include "plugin/util/json.h"

namespace plugin {

// The cluster's own words are passed on as they are, and may hold anything.
std::string why_not_running(const Json& pod, const std::string& container, const Json& events);

}  // namespace plugin
