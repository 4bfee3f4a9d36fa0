#include "plugin/debug/downward_api.h"

#include <cmath>

#include "plugin/kube/pod.h"

namespace plugin {
namespace {

// A Kubernetes quantity such as 500m, 1.5Gi or 1e6, in thousandths.
long double thousandths_of(const std::string& quantity) {
  char* suffix = nullptr;
  const long double number = std::strtold(quantity.c_str(), &suffix) * 1000;
  const std::string_view unit = suffix;
  if (unit == "m") return number / 1000;
  const std::size_t power = unit.empty() ? 0 : std::string_view("KMGTPE").find(unit[0] == 'k' ? 'K' : unit[0]) + 1;
  return std::ceil(number * std::pow(unit.ends_with('i') ? 1024.0L : 1000.0L, power));
}

// The kubelet knows only the copy's containers. Where the one that is meant sets no limit, the held one stands in.
std::optional<std::string> resource_of_left_out(Json& reference, const Plan& plan) {
  const std::string owner = text_at(reference, "/containerName");
  if (owner.empty() || plan.has(owner)) return std::nullopt;
  std::string resource = text_at(reference, "/resource");
  resource[resource.find('.')] = '/';
  const std::string amount = text_at(container_named(plan.pod, owner), "/resources/" + resource);
  reference["containerName"] = plan.container;
  if (amount.empty()) return resource.starts_with("requests") ? std::optional("0") : std::nullopt;
  const long double divisor = thousandths_of(text_at(reference, "/divisor"));
  return std::to_string(std::llround(std::ceil(thousandths_of(amount) / (divisor > 0 ? divisor : 1000))));
}

// What the original reads from this source, where the copy would read something else.
std::optional<std::string> original_value(Json& source, const Plan& plan) {
  if (source.contains("resourceFieldRef")) return resource_of_left_out(source["resourceFieldRef"], plan);
  const std::string field = text_at(source, "/fieldRef/fieldPath");
  const Json& metadata = plan.pod.at("metadata");
  if (field == "metadata.name") return text_at(metadata, "/name");
  if (field == "metadata.uid" && metadata.contains("uid")) return text_at(metadata, "/uid");
  const std::string map = field.substr(0, field.find('['));
  if (map != "metadata.labels" && map != "metadata.annotations") return std::nullopt;
  Words lines;
  for (const auto& entry : at(metadata, "/" + map.substr(map.find('.') + 1)).items()) {
    if (field == map + "['" + entry.key() + "']") return entry.value().get<std::string>();
    lines.push_back(entry.key() + "=" + entry.value().dump());
  }
  return field == map ? join(lines, "\n") : "";
}

void show_in_items(Json& source, const Plan& plan, Json& annotations) {
  if (at(source, "/downwardAPI/items").is_null()) return;
  for (Json& item : source["downwardAPI"]["items"]) {
    const std::optional<std::string> value = original_value(item, plan);
    if (!value) continue;
    const std::string key = "podinit/original-" + std::to_string(annotations.size());
    annotations[key] = *value;
    item.erase("resourceFieldRef");
    item["fieldRef"] = {{"fieldPath", "metadata.annotations['" + key + "']"}};
  }
}

}  // namespace

void show_original_in_variable(Json& variable, const Plan& plan) {
  if (!variable.contains("valueFrom")) return;
  const std::optional<std::string> value = original_value(variable["valueFrom"], plan);
  if (value) variable = {{"name", variable["name"]}, {"value", escape_for_spec({*value})[0]}};
}

void show_original_in_files(Json& volume, const Plan& plan, Json& annotations) {
  show_in_items(volume, plan, annotations);
  if (at(volume, "/projected/sources").is_null()) return;
  for (Json& source : volume["projected"]["sources"]) show_in_items(source, plan, annotations);
}

}  // namespace plugin
