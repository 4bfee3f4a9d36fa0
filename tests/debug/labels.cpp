// The labels that a debug copy keeps.
#include <doctest/doctest.h>

#include "plugin/kube/selector.h"

using namespace plugin;

namespace {

std::string kept(const char* own, const std::vector<const char*>& selectors, const char* given = "{}") {
  std::vector<Selector> read;
  read.reserve(selectors.size());
  for (const char* selector : selectors) read.push_back({"", read_selector(Json::parse(selector))});
  return choose_labels(Json::parse(own), Json::parse(given), read).dump();
}

}  // namespace

TEST_CASE("a copy loses as few labels as escape every selector") {
  const char* own = R"({"app": "web", "pod-template-hash": "1", "team": "shop"})";
  const char* replica_set = R"({"matchLabels": {"app": "web", "pod-template-hash": "1"}})";
  CHECK(kept(own, {R"({"app": "web"})", replica_set}) == R"({"pod-template-hash":"1","team":"shop"})");
  CHECK(kept(own, {replica_set}) == R"({"app":"web","team":"shop"})");
  CHECK(kept(own, {R"({"app": "db"})"}) == Json::parse(own).dump());
}

TEST_CASE("a label stays where its absence would be selected") {
  const char* untiered =
      R"({"matchLabels": {"app": "web"}, "matchExpressions": [{"key": "a", "operator": "DoesNotExist"}]})";
  const char* both =
      R"({"matchExpressions": [{"key": "a", "operator": "Exists"}, {"key": "b", "operator": "In", "values": ["2"]}]})";
  CHECK(kept(R"({"a": "1", "app": "web", "b": "2"})", {untiered, both}) == R"({"a":"1","app":"web"})");
}

TEST_CASE("a given label stays, and a selector that nothing escapes costs no other") {
  CHECK(kept(R"({"app": "web", "team": "shop"})", {R"({"app": "web", "team": "shop"})"}, R"({"app": "web"})") ==
        R"({"app":"web"})");
  CHECK(kept(R"({"team": "shop"})", {R"({"app": "web"})"}, R"({"app": "web"})") == R"({"app":"web","team":"shop"})");
  CHECK(
      kept(R"({"team": "shop"})", {R"({"matchExpressions": [{"key": "x", "operator": "NotIn", "values": ["1"]}]})"}) ==
      R"({"team":"shop"})");
}

TEST_CASE("a pod whose 200 labels are each selected keeps none") {
  Json own;
  std::vector<Selector> selectors;
  for (int index = 0; index < 200; ++index) {
    own[std::to_string(index)] = "x";
    selectors.push_back({"", {{std::to_string(index)}}});
  }
  CHECK(choose_labels(own, Json::object(), selectors).empty());
}
