#include "plugin/debug/rank.h"

#include <algorithm>

namespace plugin {
namespace {

// From here up, the kubelet itself evicts other pods to make room.
constexpr long critical = 2'000'000'000;

struct Class {
  std::string name;
  long value = 0;
  bool preempts = true;
};

// With the one that a pod gets if it names none, which comes first.
std::vector<Class> read_classes(const Json& list) {
  std::vector<Class> classes(1);
  for (const Json& item : at(list, "/items")) {
    classes.push_back(
        {text_at(item, "/metadata/name"), item.value("value", 0L), at(item, "/preemptionPolicy") != "Never"});
    if (at(item, "/globalDefault") == true) classes.front() = {"", classes.back().value, classes.back().preempts};
  }
  return classes;
}

// The highest that is not above the original's, and either never preempts or has no class below it.
std::optional<Class> harmless_class(const Json& pod, const std::vector<Class>& classes) {
  const auto named = std::ranges::find(classes, text_at(pod, "/spec/priorityClassName"), &Class::name);
  const long own = pod.at("spec").value("priority", named != classes.end() ? named->value : 0L);
  const long lowest = std::ranges::min(classes, {}, &Class::value).value;
  std::optional<Class> best;
  for (const Class& one : classes) {
    const bool is_harmless = one.value <= own && one.value < critical && (!one.preempts || one.value == lowest);
    if (is_harmless && (!best || one.value > best->value)) best = one;
  }
  return best;
}

}  // namespace

Rank choose_rank(const Json& pod, const Json& classes) {
  if (!classes.is_null()) {
    if (const std::optional<Class> best = harmless_class(pod, read_classes(classes))) return {best->name};
  }
  const std::string own = text_at(pod, "/spec/priorityClassName");
  const bool is_critical = own.starts_with("system-");
  const bool may_preempt = is_critical || at(pod, "/spec/preemptionPolicy") != "Never";
  return {is_critical ? "" : own, may_preempt};
}

}  // namespace plugin
