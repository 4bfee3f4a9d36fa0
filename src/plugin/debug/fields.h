// What becomes of each field of a PodSpec and of a Container in the pods that debug makes.
#pragma once

#include "plugin/debug/plan.h"

namespace plugin {

enum class Purpose : bool {
  copy,
  bare,  // the held container alone, with none of its variables, volumes or credentials
};

// `annotations` gains those that the spec refers to.
Json make_spec(const Plan& plan, Purpose purpose, Json& annotations);
// Those of the original that the table does not have.
std::set<std::string> unknown_fields(const Plan& plan);

}  // namespace plugin
