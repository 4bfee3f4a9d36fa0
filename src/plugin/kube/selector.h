// Label selectors, and the labels with which a copy escapes them.
#pragma once

#include <optional>

#include "plugin/util/json.h"

namespace plugin {

struct Requirement {
  std::string key;
  bool negated = false;
  std::optional<Words> values;  // nothing for any

  // `value` is null for a label that is not there.
  [[nodiscard]] bool accepts(const Json& value) const;
};

struct Selector {
  std::string owner;  // such as Service/web
  std::vector<Requirement> requirements;
  bool adopts = false;  // a controller that would take the pod for its own, and delete one too many

  [[nodiscard]] bool matches(const Json& labels) const;
  // For kubectl's --selector.
  [[nodiscard]] std::string text() const;
};

// A LabelSelector, or a Service's plain map of labels.
std::vector<Requirement> read_selector(const Json& selector);

// `given`, and as many of `own` as can stay while no selector matches. A selector that matches whatever is left out
// has no say.
Json choose_labels(const Json& own, const Json& given, const std::vector<Selector>& selectors);

}  // namespace plugin
