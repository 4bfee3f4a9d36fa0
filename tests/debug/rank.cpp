// The priority class of a debug copy.
#include "plugin/debug/rank.h"

#include <doctest/doctest.h>

using namespace plugin;

namespace {

Json priority_class(const char* name, long value, const char* more = "{}") {
  Json made = Json::parse(more);
  made.update({{"metadata", {{"name", name}}}, {"value", value}});
  return made;
}

std::string rank_of(const char* spec, const Json& classes) {
  const Rank rank = choose_rank({{"spec", Json::parse(spec)}}, classes.is_null() ? Json() : Json{{"items", classes}});
  return rank.priority_class + (rank.skips_scheduler ? " on its node" : "");
}

const Json critical = priority_class("system-node-critical", 2'000'001'000);

}  // namespace

TEST_CASE("a copy has no class above its original's, and none with which it could preempt") {
  CHECK(rank_of(R"({"priority": 0})", Json::array({critical})) == "");
  CHECK(rank_of(R"({"priorityClassName": "system-node-critical"})", Json::array({critical})) == "");
  const Json low = priority_class("low", -10);
  const Json spare = priority_class("spare", -20);
  const Json patient = priority_class("patient", 50, R"({"preemptionPolicy": "Never"})");
  CHECK(rank_of(R"({"priorityClassName": "low", "priority": -10})", {critical, low, patient}) == "low");
  CHECK(rank_of(R"({"priorityClassName": "low"})", {low, spare}) == "spare");
  CHECK(rank_of(R"({"priority": 0})", {low, patient}) == "low");
  CHECK(rank_of(R"({"priority": 100})", {low, patient}) == "patient");
}

TEST_CASE("a default class that outranks the original is not taken") {
  const Json usual = priority_class("usual", 1000, R"({"globalDefault": true})");
  CHECK(rank_of(R"({"priorityClassName": "batch", "priority": 10})", {usual, priority_class("batch", 10)}) == "batch");
  CHECK(rank_of(R"({"priorityClassName": "usual", "priority": 1000})", {usual, critical}) == "");
}

TEST_CASE("where the classes cannot be read, a copy that might preempt goes past the scheduler") {
  CHECK(rank_of(R"({"priority": 0})", nullptr) == " on its node");
  CHECK(rank_of(R"({"priorityClassName": "low", "priority": -10})", nullptr) == "low on its node");
  CHECK(rank_of(R"({"priorityClassName": "patient", "preemptionPolicy": "Never"})", nullptr) == "patient");
  CHECK(rank_of(R"({"priorityClassName": "system-node-critical"})", nullptr) == " on its node");
}
