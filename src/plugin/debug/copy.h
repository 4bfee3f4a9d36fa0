// The objects that debug makes from the original, as pure functions of JSON.
#pragma once

#include "plugin/debug/plan.h"

namespace plugin {

// Marks each of them, with the copy's name as its value.
inline constexpr const char* debug_label = "podinit/debug";

// One for each of `binaries`, since on some architectures the two together pass the 1 MiB that one may hold.
std::vector<Json> make_config_maps(const Plan& plan, const Json& binaries);
// With no command in the plan, podinit only keeps the container open.
Json make_copy(const Plan& plan);

// The container alone, with none of its variables, volumes or credentials, to run once.
Json make_bare_pod(const Plan& plan, const std::string& suffix);
void mount_tools(Json& pod, Json& container, const Plan& plan);

}  // namespace plugin
