#include "plugin/util/json.h"

namespace plugin {

const Json& at(const Json& object, const std::string& pointer) {
  static const Json nothing;
  const Json::json_pointer place(pointer);
  return object.contains(place) ? object.at(place) : nothing;
}

std::string text_at(const Json& object, const std::string& pointer) {
  const Json& value = at(object, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

Words words_at(const Json& object, const std::string& pointer) {
  const Json& value = at(object, pointer);
  return value.is_null() ? Words{} : value.get<Words>();
}

}  // namespace plugin
