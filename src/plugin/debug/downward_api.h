// Lets a copy see the original's name, labels and annotations through the downward API.
#pragma once

#include "plugin/debug/plan.h"

namespace plugin {

// Gives such a variable of a container its value outright.
void show_original_in_variable(Json& variable, const Plan& plan);
// Points such files of a volume at annotations, which it adds to the copy's.
void show_original_in_files(Json& volume, const Plan& plan, Json& annotations);

}  // namespace plugin
