// Reading JSON whose parts may be missing.
#pragma once

#include <nlohmann/json.hpp>

#include "plugin/util/text.h"

namespace plugin {

using Json = nlohmann::json;

// The value at a JSON pointer such as "/spec/nodeName"; null, or "", if there is none.
const Json& at(const Json& object, const std::string& pointer);
std::string text_at(const Json& object, const std::string& pointer);
Words words_at(const Json& object, const std::string& pointer);

}  // namespace plugin
