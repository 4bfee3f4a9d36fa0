// The pods that debug makes from the original, as pure functions of JSON.
#pragma once

#include "plugin/kubectl.h"

namespace plugin {

struct Original {
  Json pod;
  std::string container;
  std::string architecture;
  std::string name;  // of the copy and of its ConfigMap
};

Json make_config_map(const Original& original, const Json& binaries);

// `command` is as a spec has it, with $(NAME) still to be expanded. With none, podinit only keeps the container open.
Json make_copy(const Original& original, const Words& command, bool one_container);

// The container alone, with none of its variables, volumes or credentials, to run once.
Json make_bare_pod(const Original& original, const std::string& suffix);
void mount_tools(Json& pod, Json& container, const Original& original);

}  // namespace plugin
