#include "plugin/kube/selector.h"

#include <algorithm>
#include <bit>
#include <set>

namespace plugin {
namespace {

// Every set of this many is tried. Beyond them, a label that a selector names is left out.
constexpr std::size_t most_in_question = 14;

Json label_of(const Json& labels, const std::string& key) { return labels.contains(key) ? labels.at(key) : Json(); }

// Of two labels that would do, one that a controller has made is the one to lose.
bool is_generated(const std::string& key) { return key.ends_with("-hash") || key.ends_with("controller-uid"); }

// Whether it matches some choice of the labels that may go, and not every choice.
bool depends_on_choice(const Selector& selector, const Json& all, const Json& given) {
  const auto accepts = [](const Json& labels) {
    return [&labels](const Requirement& one) { return one.accepts(label_of(labels, one.key)); };
  };
  const auto may_accept = [&](const Requirement& one) { return accepts(all)(one) || accepts(given)(one); };
  return std::ranges::all_of(selector.requirements, may_accept) && !(selector.matches(all) && selector.matches(given));
}

}  // namespace

bool Requirement::accepts(const Json& value) const {
  const bool is_among = value.is_string() && (!values || std::ranges::count(*values, value.get<std::string>()) != 0);
  return is_among != negated;
}

bool Selector::matches(const Json& labels) const {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& one) { return one.accepts(label_of(labels, one.key)); });
}

std::string Selector::text() const {
  Words terms;
  for (const Requirement& one : requirements) {
    terms.push_back(one.values ? one.key + (one.negated ? " notin (" : " in (") + join(*one.values, ",") + ")"
                               : (one.negated ? "!" : "") + one.key);
  }
  return join(terms, ",");
}

std::vector<Requirement> read_selector(const Json& selector) {
  std::vector<Requirement> requirements;
  if (!selector.is_object()) return requirements;
  for (const auto& label : (selector.contains("matchLabels") ? selector.at("matchLabels") : selector).items()) {
    if (label.value().is_string()) {
      requirements.push_back({label.key(), false, Words{label.value().get<std::string>()}});
    }
  }
  for (const Json& term : at(selector, "/matchExpressions")) {
    const std::string operation = text_at(term, "/operator");
    const bool lists = operation == "In" || operation == "NotIn";
    requirements.push_back({text_at(term, "/key"), operation == "NotIn" || operation == "DoesNotExist",
                            lists ? std::optional(words_at(term, "/values")) : std::nullopt});
  }
  return requirements;
}

Json choose_labels(const Json& own, const Json& given, const std::vector<Selector>& selectors) {
  Json all = own.is_object() ? own : Json::object();
  all.update(given);
  std::vector<Selector> in_question;
  std::set<std::string> named;
  for (const Selector& selector : selectors) {
    if (!depends_on_choice(selector, all, given)) continue;
    in_question.push_back(selector);
    for (const Requirement& one : selector.requirements) {
      if (all.contains(one.key) && !given.contains(one.key)) named.insert(one.key);
    }
  }
  Words keys(named.begin(), named.end());
  std::stable_partition(keys.begin(), keys.end(), is_generated);
  for (; keys.size() > most_in_question; keys.pop_back()) all.erase(keys.back());

  std::optional<Json> best;
  int fewest = 0;
  for (unsigned gone = 0; gone < 1U << keys.size(); ++gone) {
    if (best && std::popcount(gone) >= fewest) continue;
    Json labels = all;
    for (std::size_t index = 0; index < keys.size(); ++index) {
      if ((gone >> index & 1) != 0) labels.erase(keys[index]);
    }
    if (std::ranges::any_of(in_question, [&](const Selector& one) { return one.matches(labels); })) continue;
    best = labels;
    fewest = std::popcount(gone);
  }
  return best.value_or(given);
}

}  // namespace plugin
